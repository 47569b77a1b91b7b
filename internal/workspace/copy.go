package workspace

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/storage"
)

// keptPassing is how many passing copies stay on disk.
const keptPassing = 6

// Recipe says what a copy holds. Equal recipes share one copy.
type Recipe struct {
	Paths []string
	// Version tells apart copies of files that have changed in between.
	Version string
	// From, SchemaFile, Types, Text, Where, Columns, SortBy and Limit are those of inlay.ReadOptions.
	From, SchemaFile string
	Types            map[string]string `json:",omitempty"`
	Text             inlay.TextOptions
	Where            string
	Columns, SortBy  []string `json:",omitempty"`
	Limit            *int64
	// Compression and Encoding are those of inlay.WriteOptions.
	Compression string
	Encoding    map[string]string `json:",omitempty"`
	// Passing marks a copy that is deleted once a few later ones have been used.
	Passing bool
}

// RecipeOf reads some paths whole, as the options say.
func RecipeOf(read inlay.ReadOptions, paths ...string) Recipe {
	return Recipe{Paths: paths, From: read.From, SchemaFile: read.SchemaFile, Types: read.Types, Text: read.Text}
}

// Source is what the recipe reads.
func (r Recipe) Source() inlay.Source { return inlay.Files(r.Paths...) }

// Read is how the recipe reads.
func (r Recipe) Read() inlay.ReadOptions {
	return inlay.ReadOptions{
		From: r.From, SchemaFile: r.SchemaFile, Types: r.Types, Text: r.Text, Where: r.Where, Columns: r.Columns, SortBy: r.SortBy, Limit: r.Limit,
	}
}

// Retypes reports whether the recipe gives columns other types than they are stored with.
func (r Recipe) Retypes() bool { return len(r.Types) > 0 || r.SchemaFile != "" }

// OwnTypes is Types without those that were given for the columns of other sources.
func (r Recipe) OwnTypes(ctx context.Context) map[string]string {
	if len(r.Types) == 0 {
		return nil
	}
	types, read := maps.Clone(r.Types), r.Read()
	read.Types, read.Text.BadRows = nil, ""
	if schema, err := inlay.Schema(ctx, r.Source(), inlay.SchemaOptions{Read: read}); err == nil {
		maps.DeleteFunc(types, func(name, _ string) bool {
			_, err := schema.Tree.Lookup(name)
			return err != nil
		})
	}
	return types
}

// Copy is a Parquet file in the workspace.
type Copy struct {
	Path string
	// Notes are the guesses that were made in reading its source.
	Notes []string
}

type entry struct {
	key  string
	turn chan struct{} // held while the copy is made
	made *Copy
}

// Copy converts what a recipe names, once. Callers that come meanwhile wait,
// and if the first fails or is cancelled the next one tries.
func (w *Workspace) Copy(ctx context.Context, recipe Recipe, resources inlay.Resources) (*Copy, error) {
	e, err := w.entry(recipe)
	if err != nil {
		return nil, err
	}
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if e.made == nil {
		made, err := w.convert(ctx, recipe, resources)
		if err != nil {
			return nil, err
		}
		e.made = made
	}
	if recipe.Passing {
		w.touch(e)
	}
	return e.made, nil
}

func (w *Workspace) entry(recipe Recipe) (*entry, error) {
	key, err := json.Marshal(recipe)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.copies[string(key)] == nil {
		w.copies[string(key)] = &entry{key: string(key), turn: make(chan struct{}, 1)}
	}
	return w.copies[string(key)], nil
}

func (w *Workspace) convert(ctx context.Context, recipe Recipe, resources inlay.Resources) (*Copy, error) {
	made := &Copy{Path: w.NewPath(".parquet")}
	report, badRows, aside := resources.Note, recipe.Text.BadRows, setAside{recipe.Paths, w.NewPath(".bad")}
	if badRows != "" {
		recipe.Text.BadRows = aside.path
	}
	resources.Note = func(note string) {
		note = w.Plain(strings.ReplaceAll(note, aside.path, storage.Redact(badRows)))
		made.Notes = append(made.Notes, note)
		if report != nil {
			report(note)
		}
	}
	write := inlay.WriteOptions{Compression: recipe.Compression, Encoding: recipe.Encoding}
	options := inlay.ConvertOptions{Read: recipe.Read(), Write: write, Resources: resources}
	if _, err := inlay.Convert(ctx, recipe.Source(), inlay.ToFile(made.Path), options); err != nil {
		return nil, err
	}
	if badRows != "" {
		return made, w.publishBadRows(ctx, badRows, aside)
	}
	return made, nil
}

func (w *Workspace) touch(e *entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = append(slices.DeleteFunc(w.recent, func(other *entry) bool { return other == e }), e)
	if len(w.recent) > keptPassing {
		oldest := w.recent[0]
		w.recent = w.recent[1:]
		delete(w.copies, oldest.key)
		_ = os.Remove(oldest.made.Path) // Windows keeps a file that is open; Close gets it.
	}
}
