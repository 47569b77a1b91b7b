package web

import (
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/workspace"
)

const (
	maxPageRows = 1000
	// maxCell is the bytes of a value that the grid gets; it fetches the rest when asked to show it.
	maxCell = 400
)

// view is a source as the page has typed, filtered and sorted it.
type view struct {
	Source string            `json:"source"`
	Types  map[string]string `json:"types,omitempty"`
	Where  string            `json:"where,omitempty"`
	Sort   []sortKey         `json:"sort,omitempty"`
	// Limit keeps the first rows of a filtered or sorted view, which come long before the rest.
	Limit *int64 `json:"limit,omitempty"`
	// columns, if set, are all that a copy need have.
	columns []string
}

type sortKey struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending"`
}

// stored is Parquet that holds the rows of a view, so that any of them can be reached at once.
type stored struct {
	paths  []string
	survey workspace.Survey // of the view's source
	notes  []string
}

func (st stored) source() inlay.Source { return inlay.Files(st.paths...) }

// store returns the source itself if it is Parquet and the view leaves it as it is, or else a copy.
func (s *Server) store(j job, v view) (st stored, err error) {
	from, err := s.sources.find(v.Source)
	if err != nil {
		return st, err
	}
	recipe := from.table.Recipe
	st = stored{paths: recipe.Paths, survey: from.survey}
	if len(v.Types) > 0 {
		recipe.Types, recipe.Passing = map[string]string{}, true
		maps.Copy(recipe.Types, from.table.Types)
		maps.Copy(recipe.Types, v.Types)
	}
	if !from.survey.Parquet() || recipe.Retypes() {
		if err := s.copyInto(j, &st, recipe); err != nil {
			return st, err
		}
	}
	if v.Where == "" && len(v.Sort) == 0 {
		return st, nil
	}
	recipe = workspace.Recipe{Paths: st.paths, Version: recipe.Version, Where: v.Where, Limit: v.Limit, Columns: v.columns, Passing: true}
	for _, key := range v.Sort {
		direction := ":asc"
		if key.Descending {
			direction = ":desc"
		}
		recipe.SortBy = append(recipe.SortBy, key.Column+direction)
	}
	err = s.copyInto(j, &st, recipe)
	return st, err
}

func (s *Server) copyInto(j job, st *stored, recipe workspace.Recipe) error {
	made, err := s.options.Workspace.Copy(j, recipe, j.resources)
	if err == nil {
		st.paths, st.notes = []string{made.Path}, append(st.notes, made.Notes...)
	}
	return err
}

type viewRequest struct {
	View    view     `json:"view"`
	Columns []string `json:"columns"`
}

// narrowed is the view with only the columns asked for, if it is the start of a sort. That is soon
// replaced by the whole, and in a wide table most of its columns never come into sight.
func (r viewRequest) narrowed() view {
	if r.View.Limit != nil && r.View.Where == "" {
		r.View.columns = r.Columns
	}
	return r.View
}

type tableAnswer struct {
	Format    string        `json:"format"`
	SizeBytes int64         `json:"size_bytes"`
	NumRows   int64         `json:"num_rows"`
	Columns   []shownColumn `json:"columns"`
	Notes     []string      `json:"notes"`
}

type shownColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Kind decides how the page aligns, colours and plots the values.
	Kind string `json:"kind"`
}

func showColumn(name, typeName string) shownColumn {
	kind := "other"
	word, _, _ := strings.Cut(strings.ReplaceAll(typeName, "<", "("), "(")
	switch strings.TrimRight(word, "0123456789") {
	case "int", "uint", "float", "double", "decimal":
		kind = "number"
	case "date", "time", "timestamp":
		kind = "time"
	case "bool":
		kind = "bool"
	case "list", "map", "struct":
		kind = "nested"
	}
	if typeName == "int96" {
		kind = "time"
	}
	return shownColumn{name, typeName, kind}
}

func (s *Server) table(j job, request viewRequest) (*tableAnswer, error) {
	st, err := s.store(j, request.narrowed())
	if err != nil {
		return nil, err
	}
	info, err := inlay.Info(j, st.source(), inlay.InfoOptions{Resources: j.resources})
	if err != nil {
		return nil, err
	}
	answer := &tableAnswer{st.survey.Format, st.survey.SizeBytes, info.NumRows, []shownColumn{}, list(st.notes)}
	for _, c := range info.Columns {
		answer.Columns = append(answer.Columns, showColumn(c.Name, c.Type))
	}
	return answer, nil
}

type rowsRequest struct {
	viewRequest
	Offset int64 `json:"offset"`
	Limit  int64 `json:"limit"`
	// Whole leaves long values uncut.
	Whole bool `json:"whole"`
}

type rowsAnswer struct {
	Rows [][]*string `json:"rows"`
}

func (s *Server) rows(j job, request rowsRequest) (*rowsAnswer, error) {
	if request.Offset < 0 || request.Limit < 0 || request.Limit > maxPageRows {
		return nil, errs.Usagef("ask for 0 to %d rows, from row 0 or later", maxPageRows)
	}
	st, err := s.store(j, request.narrowed())
	if err != nil {
		return nil, err
	}
	answer := &rowsAnswer{[][]*string{}}
	read := inlay.ReadOptions{Columns: request.Columns, Offset: request.Offset, Limit: &request.Limit}
	for page, err := range inlay.Rows(j, st.source(), inlay.RowsOptions{Read: read, Resources: j.resources}) {
		if err != nil {
			return nil, err
		}
		for _, row := range page.Rows {
			for i := 0; i < len(row) && !request.Whole; i++ {
				row[i] = cut(row[i])
			}
		}
		answer.Rows = append(answer.Rows, page.Rows...)
	}
	return answer, nil
}

// cut shortens a long value between two characters.
func cut(value *string) *string {
	if value == nil || len(*value) <= maxCell {
		return value
	}
	end := maxCell
	for end > maxCell-utf8.UTFMax && !utf8.RuneStart((*value)[end]) {
		end--
	}
	return new((*value)[:end] + "…")
}
