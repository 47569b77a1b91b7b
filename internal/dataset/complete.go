package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// successMarker tells schedulers that a dataset is complete.
const successMarker = "_SUCCESS"

// CheckNew refuses a directory that holds data, or says that it is complete.
func CheckNew(ctx context.Context, dir string) error {
	var l lister
	root, err := l.openRoot(ctx, dir)
	if err != nil {
		return err
	}
	first, err := l.firstFile(ctx, root)
	if first != nil || slices.ContainsFunc(root.entries, func(e storage.Info) bool { return storage.Base(e.Path) == successMarker }) {
		return fmt.Errorf("%s holds a dataset; a plan needs a new directory: %w", root.Path, fs.ErrExist)
	}
	return err
}

// doneDir holds the marks of a job.
func doneDir(job string) string { return "_inlay-done-" + job }

// refuseUnfinished fails while a plan's tasks may run again, which would bring back the files that were joined.
func refuseUnfinished(root *node) error {
	has := func(prefix string) bool {
		return slices.ContainsFunc(root.entries, func(e storage.Info) bool { return strings.HasPrefix(storage.Base(e.Path), prefix) })
	}
	if has(doneDir("")) && !has(successMarker) {
		return errs.Usagef("a plan is still writing %s; end it with `inlay task PLAN finish` first", root.Path)
	}
	return nil
}

// MarkDone leaves an empty file to say that a task has published all its rows.
func MarkDone(ctx context.Context, dir, job string, task int) error {
	stage, err := storage.NewStage(ctx, dir) // A task without rows has not made the directory.
	if err != nil {
		return err
	}
	defer stage.Abort()
	out, err := stage.Create(doneDir(job)+"/"+strconv.Itoa(task), true)
	if err == nil {
		err = out.Commit()
	}
	if err != nil {
		return err
	}
	return stage.Publish()
}

// MarkComplete trades the marks of all of a job's tasks for _SUCCESS. It may be repeated.
func MarkComplete(ctx context.Context, dir, job string, tasks int) error {
	marks, err := storage.List(ctx, storage.Join(dir, doneDir(job)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := storage.Stat(ctx, storage.Join(dir, successMarker)); err != nil {
		done := indexByName(marks)
		for task := range tasks {
			if _, ok := done[strconv.Itoa(task)]; !ok {
				return fmt.Errorf("%s is not complete: %d of %d tasks have succeeded, and task %d has not", dir, len(done), tasks, task)
			}
		}
	}
	if err := touch(ctx, storage.Join(dir, successMarker)); err != nil {
		return err
	}
	paths := make([]string, len(marks))
	for i, mark := range marks {
		paths[i] = mark.Path
	}
	if err := storage.Remove(ctx, paths...); err != nil {
		return err
	}
	removeIfEmpty(ctx, storage.Join(dir, doneDir(job)))
	return nil
}
