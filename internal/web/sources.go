package web

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/sql"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/workspace"
)

// keptResults is how many results of queries stay on disk.
const keptResults = 8

type origin int

const (
	fromFile  origin = iota // named or dropped
	fromAll                 // all that were named, as one table
	fromQuery               // a result, which the page does not list
)

// source is something that the page may read. It knows each by ID alone, and so can name no other file.
type source struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Paths   []string `json:"paths"`
	Table   string   `json:"table"`
	Flags   []string `json:"flags"`
	Reading reading  `json:"reading"`

	origin origin
	table  sql.Table
	survey workspace.Survey
}

type sources struct {
	mu    sync.Mutex
	all   []source
	namer sql.Namer
}

func (ss *sources) of(origins ...origin) []source {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(ss.all), func(s source) bool { return !slices.Contains(origins, s.origin) })
}

func (ss *sources) find(id string) (source, error) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if i := ss.index(id); i >= 0 {
		return ss.all[i], nil
	}
	return source{}, errs.Usagef("that source or result is no longer open; reload the page or run the query again")
}

func (ss *sources) index(id string) int {
	return slices.IndexFunc(ss.all, func(s source) bool { return s.ID == id })
}

// put adds a source, or replaces the one that has its ID.
func (ss *sources) put(s source) source {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if i := ss.index(s.ID); i >= 0 {
		ss.all[i] = s
		return s
	}
	s.ID, s.Table = rand.Text(), sql.AllTables
	if s.origin == fromFile {
		s.table = ss.namer.Table(s.table.Recipe)
		s.Table = s.table.Name
	}
	ss.all = append(ss.all, s)
	return s
}

func (ss *sources) dropOldResults() {
	results := ss.of(fromQuery)
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, old := range results[:max(0, len(results)-keptResults)] {
		ss.all = slices.DeleteFunc(ss.all, func(s source) bool { return s.ID == old.ID })
		_ = os.Remove(old.table.Paths[0]) // What stays goes with the workspace.
	}
}

// resurvey looks at the files again, so that copies made from their earlier state are not used.
func (s *source) resurvey(ctx context.Context) (err error) {
	s.survey, err = s.table.Survey(ctx)
	s.table.Version = s.survey.Version
	return err
}

func (s *Server) add(ctx context.Context, from origin, recipe workspace.Recipe) (source, error) {
	added := source{origin: from}
	added.setRecipe(recipe)
	for _, path := range recipe.Paths {
		added.Paths = append(added.Paths, s.options.Workspace.Plain(storage.Redact(path)))
	}
	added.Name = storage.Base(added.Paths[0])
	if from == fromAll {
		added.Name = fmt.Sprintf("All %d sources", len(recipe.Paths))
	}
	if err := added.resurvey(ctx); err != nil {
		return added, err
	}
	return s.sources.put(added), nil
}

// addNamed adds each named source, and all of them as one table: first if they look like parts of one.
func (s *Server) addNamed(ctx context.Context) error {
	paths := s.options.Paths
	recipes := make([]workspace.Recipe, len(paths))
	for i, path := range paths {
		if recipes[i] = workspace.RecipeOf(s.options.Read, path); len(paths) > 1 {
			recipes[i].Types = recipes[i].OwnTypes(ctx)
		}
	}
	if len(paths) > 1 {
		at := 0
		if slices.ContainsFunc(paths, func(path string) bool { return filepath.Ext(path) != filepath.Ext(paths[0]) }) {
			at = len(paths)
		}
		recipes = slices.Insert(recipes, at, workspace.RecipeOf(s.options.Read, paths...))
	}
	for _, recipe := range recipes {
		from := fromFile
		if len(recipe.Paths) > 1 {
			from = fromAll
		}
		if _, err := s.add(ctx, from, recipe); err != nil {
			return err
		}
	}
	return nil
}

type sourcesAnswer struct {
	Sources  []source `json:"sources"`
	SQLError string   `json:"sql_error"`
}

// listSources is the page's first call, so a reload shows files as they are now.
func (s *Server) listSources(j job, _ struct{}) (sourcesAnswer, error) {
	answer := sourcesAnswer{Sources: list(s.sources.of(fromFile, fromAll))}
	for _, known := range answer.Sources {
		if known.resurvey(j) == nil { // A source that has gone says so when it is read.
			s.sources.put(known)
		}
	}
	if err := sql.Available(); err != nil {
		answer.SQLError = err.Error()
	}
	return answer, nil
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	send(w, s.attempt(func() (any, error) {
		path, err := s.options.Workspace.Save(r.Context(), r.URL.Query().Get("name"), r.Body)
		if err != nil {
			return nil, err
		}
		return s.add(r.Context(), fromFile, workspace.Recipe{Paths: []string{path}})
	}))
}
