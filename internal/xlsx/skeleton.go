package xlsx

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/inlay/inlay/internal/errs"
)

// styles are the numbers of the cell styles that a skeleton has.
type styles struct{ header, date, timestamp, fineTimestamp, time, fineTime int }

// skeleton is a workbook with one sheet and no cells.
type skeleton struct {
	styles
	parts        []*zip.File // all but the sheet
	before, rest []byte      // the sheet's XML around its rows
}

const sheetPart = "xl/worksheets/sheet1.xml"

func newSkeleton(name string, widths []float64, header bool) (*skeleton, error) {
	book, s := excelize.NewFile(), &skeleton{}
	defer book.Close()
	if err := book.SetSheetName(book.GetSheetName(0), name); err != nil {
		return nil, errs.Usagef("cannot name a sheet %q: %v", name, err)
	}
	// The template has an author and a date, which are not those of this workbook.
	book.Pkg.Store("docProps/core.xml", []byte(`<coreProperties xmlns="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"/>`))
	var failures []error
	style := func(style excelize.Style) int {
		id, err := book.NewStyle(&style)
		failures = append(failures, err)
		return id
	}
	format := func(code string) int { return style(excelize.Style{CustomNumFmt: &code}) }
	s.styles = styles{
		style(excelize.Style{Font: &excelize.Font{Bold: true}}), format("yyyy-mm-dd"),
		format("yyyy-mm-dd hh:mm:ss"), format("yyyy-mm-dd hh:mm:ss.000"), format("hh:mm:ss"), format("hh:mm:ss.000"),
	}
	stream, err := book.NewStreamWriter(name)
	if err != nil {
		return nil, err
	}
	for i, width := range widths {
		failures = append(failures, stream.SetColWidth(i+1, i+1, width))
	}
	if header {
		failures = append(failures, stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	}
	var packed bytes.Buffer
	if err := errors.Join(append(failures, stream.Flush(), book.Write(&packed))...); err != nil {
		return nil, err
	}
	return s, s.unpack(packed.Bytes())
}

func (s *skeleton) unpack(packed []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	r, err := archive.Open(sheetPart)
	if err != nil {
		return err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	// Readers trust the size that a sheet declares, and ours is not known yet.
	text = bytes.Replace(text, []byte(`<dimension ref="A1"></dimension>`), nil, 1)
	end := bytes.Index(text, []byte("</sheetData>"))
	if err != nil || end < 0 {
		return errors.Join(err, errXML)
	}
	s.before, s.rest = text[:end], text[end:]
	s.parts = slices.DeleteFunc(archive.File, func(part *zip.File) bool { return part.Name == sheetPart })
	slices.SortFunc(s.parts, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	return nil
}
