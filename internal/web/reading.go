package web

import (
	"maps"
	"slices"
	"strconv"

	"github.com/inlay/inlay/internal/workspace"
)

// reading is the options for text that the page may set. None of them names a file.
type reading struct {
	Delimiter    string `json:"delimiter"`
	Charset      string `json:"charset"`
	DateFormat   string `json:"date_format"`
	Sheet        string `json:"sheet"`
	SkipRows     *int   `json:"skip_rows"`
	DecimalComma *bool  `json:"decimal_comma"`
	NoHeader     bool   `json:"no_header"`
}

// setRecipe keeps what the page is told of a source in step with how it is read.
func (s *source) setRecipe(recipe workspace.Recipe) {
	text := recipe.Text
	s.table.Recipe, s.Flags = recipe, flagsOf(recipe)
	s.Reading = reading{text.Delimiter, text.Charset, text.DateFormat, text.Sheet, text.SkipRows, text.DecimalComma, text.NoHeader}
}

// flagsOf spells a recipe's options as the command line takes them.
func flagsOf(recipe workspace.Recipe) []string {
	flags, text := []string{}, recipe.Text
	add := func(name, value string) {
		if value != "" {
			flags = append(flags, "--"+name, value)
		}
	}
	add("from", recipe.From)
	add("schema", recipe.SchemaFile)
	add("delimiter", text.Delimiter)
	add("charset", text.Charset)
	add("date-format", text.DateFormat)
	add("sheet", text.Sheet)
	add("bad-rows", text.BadRows)
	for _, word := range text.Nulls {
		flags = append(flags, "--null", word)
	}
	for _, name := range slices.Sorted(maps.Keys(recipe.Types)) {
		add("type", name+"="+recipe.Types[name])
	}
	if text.SkipRows != nil {
		add("skip-rows", strconv.Itoa(*text.SkipRows))
	}
	if text.DecimalComma != nil {
		flags = append(flags, "--decimal-comma="+strconv.FormatBool(*text.DecimalComma))
	}
	if text.NoHeader {
		flags = append(flags, "--no-header")
	}
	return flags
}

type rereadRequest struct {
	sourceRequest
	Reading reading `json:"reading"`
}

// reread changes how a source is read, in every view and in SQL.
func (s *Server) reread(_ job, request rereadRequest) (source, error) {
	from, err := s.sources.find(request.Source)
	if err != nil {
		return from, err
	}
	recipe, r := from.table.Recipe, request.Reading
	text := &recipe.Text
	text.Delimiter, text.Charset, text.DateFormat, text.Sheet = r.Delimiter, r.Charset, r.DateFormat, r.Sheet
	text.SkipRows, text.DecimalComma, text.NoHeader = r.SkipRows, r.DecimalComma, r.NoHeader
	if r.SkipRows != nil {
		text.SkipRows = new(max(0, *r.SkipRows))
	}
	from.setRecipe(recipe)
	return s.sources.put(from), nil
}
