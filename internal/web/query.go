package web

import (
	"cmp"
	"time"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/sql"
	"github.com/inlay/inlay/internal/workspace"
)

const (
	// defaultLimit keeps a careless query from taking the memory that the browser needs.
	defaultLimit = 1 << 30
	// shownRows is how much of a result the page can browse. An export has all of it.
	shownRows = 100_000
)

// runQuery writes the rows of a confined query.
func (s *Server) runQuery(j job, query string, dst inlay.Dest, options inlay.ConvertOptions) (result *inlay.ConvertResult, err error) {
	select {
	case s.queries <- struct{}{}:
		defer func() { <-s.queries }()
	case <-j.Done():
		return nil, j.Err()
	}
	opts := sql.Options{
		Workspace: s.options.Workspace, Confined: true, Limit: cmp.Or(s.options.Limit, defaultLimit), Resources: j.resources,
	}
	for _, from := range s.sources.of(fromFile) {
		opts.Tables = append(opts.Tables, from.table)
	}
	options.Resources = s.options.Resources
	err = sql.Run(j, query, opts, func(rows inlay.Source) (err error) {
		result, err = inlay.Convert(j, rows, dst, options)
		return err
	})
	return result, err
}

type queryRequest struct {
	Query string `json:"query"`
}

type queryAnswer struct {
	View         view         `json:"view"`
	Table        *tableAnswer `json:"table"`
	Truncated    bool         `json:"truncated"`
	Milliseconds int64        `json:"milliseconds"`
}

// query stores the start of a result, which the page then reads as it does any source.
func (s *Server) query(j job, request queryRequest) (*queryAnswer, error) {
	var notes []string
	j.resources.Note = func(note string) { notes = append(notes, s.options.Workspace.Plain(note)) }
	start, path := time.Now(), s.options.Workspace.NewPath(".parquet")
	oneMore := inlay.ConvertOptions{Read: inlay.ReadOptions{Limit: new(int64(shownRows + 1))}}
	if _, err := s.runQuery(j, request.Query, inlay.ToFile(path), oneMore); err != nil {
		return nil, err
	}
	answer := &queryAnswer{Milliseconds: time.Since(start).Milliseconds()}
	result, err := s.add(j, fromQuery, workspace.Recipe{Paths: []string{path}})
	if err != nil {
		return nil, err
	}
	s.sources.dropOldResults()
	answer.View = view{Source: result.ID}
	if answer.Table, err = s.table(j, viewRequest{View: answer.View}); err != nil {
		return nil, err
	}
	answer.Truncated = answer.Table.NumRows > shownRows
	answer.Table.NumRows, answer.Table.Notes = min(answer.Table.NumRows, shownRows), list(notes)
	return answer, nil
}
