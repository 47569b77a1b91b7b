package xlsx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// workbook is all of a file but its cells.
type workbook struct {
	sheets   []sheet
	strings  *zip.File // nil if none are shared
	formats  []numberFormat
	date1904 bool
}

type sheet struct {
	name   string
	hidden bool
	part   *zip.File
}

// largestOutline bounds the parts that excelize reads into memory.
const largestOutline = 64 << 20

func openWorkbook(f storage.File) (*workbook, error) {
	var magic [4]byte
	if _, _ = f.ReadAt(magic[:], 0); string(magic[:]) == "\xd0\xcf\x11\xe0" {
		return nil, errs.Unsupportedf("the workbook has a password or is in the old .xls format; save it as .xlsx without a password")
	}
	archive, err := zip.NewReader(f, f.Info().Size)
	if err != nil {
		return nil, fmt.Errorf("not an xlsx file, or cut short: %w", err)
	}
	parts := map[string]*zip.File{}
	for _, part := range archive.File {
		parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	main := related(parts, "")["officeDocument"]
	if main == nil || !strings.HasSuffix(main.Name, ".xml") {
		return nil, errors.New("not an xlsx file: the archive has no workbook")
	}
	targets := related(parts, main.Name)
	outline, err := openOutline(parts["_rels/.rels"], main, parts[relationsOf(main.Name)], targets["styles"])
	if err != nil {
		return nil, fmt.Errorf("cannot read the workbook: %w", err)
	}
	defer outline.Close()
	book := &workbook{strings: targets["sharedStrings"], formats: numberFormats(outline)}
	properties, err := outline.GetWorkbookProps()
	if err != nil {
		return nil, fmt.Errorf("cannot read the workbook: %w", err)
	}
	book.date1904 = properties.Date1904 != nil && *properties.Date1904
	for _, s := range outline.WorkBook.Sheets.Sheet {
		if part := targets["worksheet "+s.ID]; part != nil { // not a chart
			book.sheets = append(book.sheets, sheet{s.Name, s.State != "" && s.State != "visible", part})
		}
	}
	return book, nil
}

func relationsOf(name string) string {
	dir, file := path.Split(strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
	return dir + "_rels/" + file + ".rels"
}

// related returns the parts that one refers to, by their kind, and by their kind and id.
func related(parts map[string]*zip.File, name string) map[string]*zip.File {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if part := parts[relationsOf(name)]; part != nil {
		if r, err := part.Open(); err == nil {
			_ = xml.NewDecoder(io.LimitReader(r, largestOutline)).Decode(&list) // The caller misses what it needs.
			r.Close()
		}
	}
	targets := map[string]*zip.File{}
	for _, r := range list.Relationship {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join(path.Dir(path.Dir(relationsOf(name))), target)
		}
		kind, part := path.Base(r.Type), parts[strings.ToLower(target)]
		targets[kind], targets[kind+" "+r.ID] = part, part
	}
	return targets
}

// openOutline shows excelize only the given parts, since it unpacks all that it is shown.
func openOutline(parts ...*zip.File) (*excelize.File, error) {
	var small bytes.Buffer
	w := zip.NewWriter(&small)
	for _, part := range slices.DeleteFunc(parts, func(part *zip.File) bool { return part == nil }) {
		if max(part.CompressedSize64, part.UncompressedSize64) > largestOutline {
			return nil, errs.Unsupportedf("%s is larger than the limit of %d MiB", part.Name, largestOutline>>20)
		}
		if err := w.Copy(part); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return excelize.OpenReader(&small)
}

// numberFormats returns that of each cell style.
func numberFormats(book *excelize.File) (formats []numberFormat) {
	styles, custom := book.Styles, map[int]numberFormat{}
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	if styles.NumFmts != nil {
		for _, f := range styles.NumFmts.NumFmt {
			custom[f.NumFmtID] = customFormat(f.FormatCode)
		}
	}
	for _, style := range styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(0))
		format, ok := custom[id]
		if !ok {
			format = builtInFormat(id)
		}
		formats = append(formats, format)
	}
	return formats
}

// choose finds a sheet by its name, in any letter case, or by its number from 1.
func (b *workbook) choose(name string) (sheet, error) {
	i := slices.IndexFunc(b.sheets, func(s sheet) bool { return strings.EqualFold(s.name, name) })
	if number, err := strconv.Atoi(name); i < 0 && err == nil && number <= len(b.sheets) {
		i = number - 1
	}
	if i < 0 {
		return sheet{}, errs.Usagef("no sheet %q; the sheets are %s", name, sheetNames(b.sheets))
	}
	return b.sheets[i], nil
}

func sheetNames(sheets []sheet) string {
	var names []string
	for _, s := range sheets {
		names = append(names, strconv.Quote(s.name))
	}
	return strings.Join(names, ", ")
}
