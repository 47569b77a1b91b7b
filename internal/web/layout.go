package web

import (
	"errors"
	"slices"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/errs"
)

type layoutRequest struct {
	sourceRequest
	// File is only compared with the paths of the source's files; it is never opened.
	File   string `json:"file"`
	Column int    `json:"column"`
	Where  string `json:"where"`
}

// layoutAnswer is Inspect's result for one file, cut down to what the picture needs,
// as a wide file has hundreds of thousands of chunks.
type layoutAnswer struct {
	inlay.FileLayout
	Codecs    []string      `json:"codecs"`
	Columns   []shownColumn `json:"columns"`
	RowGroups []rowGroup    `json:"row_groups"`
}

type rowGroup struct {
	Index   int     `json:"index"`
	NumRows int64   `json:"num_rows"`
	Sizes   []int64 `json:"sizes"`
	Skipped bool    `json:"skipped"`
	Min     *string `json:"min"`
	Max     *string `json:"max"`
}

func (s *Server) inspect(j job, id string, options inlay.InspectOptions) (*inlay.InspectResult, error) {
	from, err := s.sources.find(id)
	if err != nil {
		return nil, err
	}
	options.Resources = j.resources
	return inlay.Inspect(j, from.table.Source(), options)
}

func (s *Server) layout(j job, request layoutRequest) (*layoutAnswer, error) {
	all, err := s.inspect(j, request.Source, inlay.InspectOptions{Where: request.Where})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all.Files, func(f inlay.FileLayout) bool { return f.Path == request.File })
	if at < 0 {
		return nil, errs.Usagef("that file is no longer part of the source; reload the page")
	}
	answer := &layoutAnswer{all.Files[at], []string{}, []shownColumn{}, []rowGroup{}}
	for _, stored := range all.RowGroups {
		if stored.Path != request.File {
			continue
		}
		if len(answer.RowGroups) == 0 {
			answer.Columns = leavesOf(stored, all.Columns)
		}
		group := rowGroup{Index: stored.Index, NumRows: stored.NumRows, Skipped: stored.Skipped, Sizes: []int64{}}
		for i, chunk := range stored.Columns {
			group.Sizes = append(group.Sizes, chunk.CompressedBytes)
			if i == request.Column {
				group.Min, group.Max = cut(chunk.Min), cut(chunk.Max)
			}
			if !slices.Contains(answer.Codecs, chunk.Codec) {
				answer.Codecs = append(answer.Codecs, chunk.Codec)
			}
		}
		answer.RowGroups = append(answer.RowGroups, group)
	}
	return answer, nil
}

func leavesOf(group inlay.RowGroupLayout, all []inlay.ColumnLayout) []shownColumn {
	types := map[string]string{}
	for _, c := range all {
		types[c.Name] = c.Type
	}
	leaves := make([]shownColumn, len(group.Columns))
	for i, chunk := range group.Columns {
		leaves[i] = showColumn(chunk.Name, types[chunk.Name])
	}
	return leaves
}

type chunkRequest struct {
	sourceRequest
	RowGroup int    `json:"row_group"`
	Column   string `json:"column"`
}

func (s *Server) chunk(j job, request chunkRequest) (*inlay.ChunkLayout, error) {
	one, err := s.inspect(j, request.Source, inlay.InspectOptions{RowGroup: &request.RowGroup, Column: request.Column, Pages: true})
	if err != nil {
		return nil, err
	}
	if len(one.Problems) > 0 {
		return nil, errors.New(one.Problems[0].String())
	}
	if len(one.RowGroups) == 0 || len(one.RowGroups[0].Columns) == 0 {
		return nil, errs.Usagef("row group %d has no column %q", request.RowGroup, request.Column)
	}
	return &one.RowGroups[0].Columns[0], nil
}

type checkRequest struct {
	sourceRequest
	Pages bool `json:"pages"`
}

type checkAnswer struct {
	Problems []string       `json:"problems"`
	Advice   []inlay.Advice `json:"advice"`
}

func (s *Server) check(j job, request checkRequest) (*checkAnswer, error) {
	from, err := s.sources.find(request.Source)
	if err != nil {
		return nil, err
	}
	report, err := inlay.Check(j, from.table.Source(), inlay.CheckOptions{FooterOnly: !request.Pages, Resources: j.resources})
	if err != nil {
		return nil, err
	}
	plain := s.options.Workspace.Plain
	answer := &checkAnswer{[]string{}, list(report.Advice)}
	for _, problem := range report.Problems {
		answer.Problems = append(answer.Problems, plain(problem.String()))
	}
	for i, advice := range answer.Advice {
		answer.Advice[i].Message, answer.Advice[i].Command = plain(advice.Message), plain(advice.Command)
	}
	return answer, nil
}
