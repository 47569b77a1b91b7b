package sql

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/sql/duck"
	"github.com/inlay/inlay/internal/work"
	"github.com/inlay/inlay/internal/workspace"
)

// catalog prepares the tables of one query.
type catalog struct {
	Options
	relations map[int]*relation // by position in Tables
	checksums checksums
}

// define adds a view for each table that the query may use. A word that names a table may be an alias
// too, so a table that cannot be read is not yet an error: define returns the reasons by name.
func (c *catalog) define(ctx context.Context, query string, config *duck.Config) (unreadable map[string]error) {
	unreadable = map[string]error{}
	mentioned := mentions(query)
	view := func(name string, prepare func() (*relation, error)) {
		if name == "" || !mentioned(name) {
			return
		}
		r, err := prepare()
		if err != nil {
			unreadable[name] = err
			return
		}
		config.Views = append(config.Views, r.view(name))
		c.checksums.expect(r.files)
		config.Readable = append(config.Readable, r.paths()...)
		config.Instants = append(config.Instants, r.instants...)
	}
	for i, table := range c.Tables {
		prepare := func() (*relation, error) { return c.table(ctx, i) }
		view(table.Name, prepare)
		view(table.Alias, prepare)
	}
	if len(c.Tables) > 0 {
		view(AllTables, func() (*relation, error) { return c.all(ctx) })
	}
	return unreadable
}

// checkUnused reports a source of the command that is not there, though its query did not need it.
func (c *catalog) checkUnused(ctx context.Context) error {
	for i, table := range c.Tables {
		if c.relations[i] != nil || !c.Final {
			continue
		}
		listing, err := dataset.Find(ctx, table.Paths, dataset.FindOptions{})
		if err != nil {
			return err
		}
		listing.Close()
	}
	return nil
}

func (c *catalog) size() (size int64) {
	for _, r := range c.relations {
		for _, f := range r.files {
			size += f.Size
		}
	}
	return size
}

func (c *catalog) table(ctx context.Context, i int) (r *relation, err error) {
	if r = c.relations[i]; r != nil {
		return r, nil
	}
	recipe := c.Tables[i].Recipe
	if !recipe.Retypes() && (recipe.From == "" || recipe.From == "parquet") {
		r = inPlace(ctx, recipe.Paths)
	}
	if r == nil && len(c.Tables) > 1 {
		recipe.Types = recipe.OwnTypes(ctx)
	}
	if r, err = c.exact(ctx, r, recipe); err == nil {
		c.relations[i] = r
	}
	return r, err
}

// all unites the tables. Where their types differ, inlay unites the sources themselves.
func (c *catalog) all(ctx context.Context) (*relation, error) {
	if len(c.Tables) == 1 {
		return c.table(ctx, 0)
	}
	var files []storedFile
	var instants []string
	for i := range c.Tables {
		r, err := c.table(ctx, i)
		if err != nil {
			return nil, err
		}
		files, instants = append(files, r.files...), append(instants, r.instants...)
	}
	if r := unite(files); r != nil {
		r.instants = instants
		return r, nil
	}
	return c.exact(ctx, nil, c.recipeOfAll())
}

// recipeOfAll reads the sources together, so that a column which is text in one is read as text in
// all. Sources that are read with different options can only be joined by way of their copies.
func (c *catalog) recipeOfAll() workspace.Recipe {
	first := c.Tables[0].Read()
	alike := !slices.ContainsFunc(c.Tables, func(t Table) bool { return !reflect.DeepEqual(t.Read(), first) })
	var all workspace.Recipe
	if alike {
		all = workspace.RecipeOf(first)
	}
	for i, table := range c.Tables {
		paths := table.Paths
		if r := c.relations[i]; r.copied && !alike {
			paths = r.paths()
		}
		all.Paths, all.Version = append(all.Paths, paths...), all.Version+table.Version
	}
	return all
}

// exact returns a relation from which DuckDB reads the very values of a source: r if that is
// not nil and holds no value that DuckDB would alter, or else a copy.
func (c *catalog) exact(ctx context.Context, r *relation, recipe workspace.Recipe) (_ *relation, err error) {
	if r == nil {
		if r, err = c.copy(ctx, recipe); err != nil {
			return nil, err
		}
		recipe = workspace.Recipe{Paths: r.paths()}
	}
	substitutes, err := r.substitutes(ctx)
	if err != nil || len(substitutes.types)+len(substitutes.encodings) == 0 && substitutes.compression == "" {
		return r, err
	}
	for _, name := range slices.Sorted(maps.Keys(substitutes.types)) {
		work.Notef(ctx, "column %q is read as %s, since DuckDB would alter its values otherwise", name, substitutes.types[name])
	}
	recipe.Types, recipe.Encoding, recipe.Compression = substitutes.types, substitutes.encodings, substitutes.compression
	if r, err = c.copy(ctx, recipe); err == nil {
		r.instants = substitutes.instants
	}
	return r, err
}

func (c *catalog) copy(ctx context.Context, recipe workspace.Recipe) (*relation, error) {
	made, err := c.Workspace.Copy(ctx, recipe, c.Resources)
	if err != nil {
		return nil, err
	}
	r := inPlace(ctx, []string{made.Path})
	if r == nil {
		return nil, errors.Join(ctx.Err(), errors.New("DuckDB cannot read "+recipe.Paths[0]+" with its values intact"))
	}
	r.copied = true
	return r, nil
}
