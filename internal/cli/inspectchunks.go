package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/inlay/inlay"
)

// printChunks shows a column down its row groups, or row groups across their columns, or pages.
func (a *app) printChunks(w io.Writer, r *inlay.InspectResult, opts inlay.InspectOptions) {
	gap := ""
	heading := func(title, detail string) {
		fmt.Fprintf(w, "%s%s  %s\n", gap, a.styled(styleBold, escape(title)), escape(detail))
		gap = "\n"
	}
	header := []string{"codec", "encoding", "size", "uncompressed", "nulls", "min", "max", "indexes"}
	const align = "   rrr"
	if len(r.Columns) == 1 && opts.Column != "" && !opts.Pages {
		c := r.Columns[0]
		heading(c.Name, fmt.Sprintf("%s, stored as %s, %s", c.Type, c.PhysicalType, size(c.CompressedBytes)))
		var rows [][]string
		for _, g := range r.RowGroups {
			for _, chunk := range g.Columns {
				rows = append(rows, chunkCells(groupLabel(g), chunk))
			}
		}
		a.table(w, append([]string{"row group"}, header...), align, rows)
		return
	}
	for _, g := range r.RowGroups {
		title := "row group " + groupLabel(g)
		if len(r.Files) > 1 {
			title += " in " + g.Path
		}
		var rows [][]string
		for _, c := range g.Columns {
			if rows = append(rows, chunkCells(c.Name, c)); opts.Pages {
				heading(title+", column "+c.Name, fmt.Sprintf("%s, %s", c.Codec, size(c.CompressedBytes)))
				a.printPages(w, c.Pages)
			}
		}
		if !opts.Pages {
			detail := humanize.Comma(g.NumRows) + " rows, " + size(g.CompressedBytes)
			if g.SortedBy != nil {
				detail += ", sorted by " + strings.Join(g.SortedBy, ",")
			}
			heading(title, detail)
			a.table(w, append([]string{"column"}, header...), align, rows)
		}
	}
}

func groupLabel(g inlay.RowGroupLayout) string {
	if g.Skipped {
		return fmt.Sprint(g.Index, " (skipped)")
	}
	return fmt.Sprint(g.Index)
}

func chunkCells(label string, c inlay.ChunkLayout) []string {
	var indexes []string
	for i, has := range []bool{c.HasColumnIndex, c.HasOffsetIndex, c.HasBloomFilter} {
		if has {
			indexes = append(indexes, [...]string{"column", "offset", "bloom"}[i])
		}
	}
	cells := []string{label, c.Codec, encodingsLabel(c.Encodings), size(c.CompressedBytes), size(c.UncompressedBytes)}
	return append(append(cells, statisticsCells(c.Statistics)...), strings.Join(indexes, ","))
}

func (a *app) printPages(w io.Writer, pages []inlay.PageLayout) {
	var rows [][]string
	for _, p := range pages {
		crc := ""
		if p.HasCRC {
			crc = "ok"
		}
		rows = append(rows, append([]string{
			fmt.Sprint(p.Offset), p.Type, p.Encoding, optionalCount(p.FirstRow), humanize.Comma(p.NumValues),
			size(p.CompressedBytes), size(p.UncompressedBytes), crc,
		}, statisticsCells(p.Statistics)...))
	}
	header := []string{"offset", "type", "encoding", "first row", "values", "size", "uncompressed", "crc", "nulls", "min", "max"}
	a.table(w, header, "r  rrrr r", rows)
}

// unknownCell stands for what a file does not record, or records in a way that cannot be trusted.
const unknownCell = "-"

func statisticsCells(s inlay.StoredStatistics) []string {
	const boundWidth = 40
	if s.Min == nil {
		return []string{optionalCount(s.NullCount), unknownCell, unknownCell}
	}
	return []string{optionalCount(s.NullCount), cut(*s.Min, boundWidth), cut(*s.Max, boundWidth)}
}

func optionalCount(n *int64) string {
	if n == nil {
		return unknownCell
	}
	return humanize.Comma(*n)
}
