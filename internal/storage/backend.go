package storage

import (
	"context"
	"sync"

	"github.com/inlay/inlay/internal/errs"
)

// Backend serves the paths of one URL scheme. The functions of the same names say what each
// method promises.
type Backend interface {
	// Open is given a whole Info from Stat or List, or one with no more than a Path and an Address.
	Open(ctx context.Context, info Info) (File, error)
	Stat(ctx context.Context, path string) (Info, error)
	List(ctx context.Context, dir string, options ListOptions) ([]Info, error)
	Create(ctx context.Context, path string, overwrite bool) (Output, error)
	NewStage(ctx context.Context, dir string) (Stage, error)
	Edit(ctx context.Context, path string) (Editor, error)
	Remove(ctx context.Context, paths []string) error
	Lock(ctx context.Context, dir string) (Lease, error)
}

// Lease is an exclusive hold on a directory.
type Lease interface {
	// Check fails if the hold may have lapsed. Call it before each step that depends on it.
	Check() error
	Release()
}

var backends sync.Map // scheme → Backend

// Register makes a back end serve a URL scheme, such as "s3".
func Register(scheme string, b Backend) { backends.Store(scheme, b) }

// with calls do on the back end of a path.
func with[T any](ctx context.Context, path string, do func(Backend) (T, error)) (none T, _ error) {
	if err := context.Cause(ctx); err != nil {
		return none, err
	}
	scheme := Scheme(path)
	if scheme == "" {
		return do(local{})
	}
	if b, ok := backends.Load(scheme); ok {
		return do(b.(Backend))
	}
	if scheme == "s3" {
		return none, errs.Unsupportedf("%s: this program has no S3 support; import github.com/inlay/inlay/s3", Redact(path))
	}
	return none, errs.Unsupportedf("%s: %s:// is not supported; use a local path, s3:// or https://", Redact(path), scheme)
}

// Open opens a file for reading. A pipe or a device is first read to its end.
// A path that names nothing gives an error that is fs.ErrNotExist.
func Open(ctx context.Context, path string) (File, error) { return OpenInfo(ctx, Named(path)) }

// OpenInfo opens a file that Stat or List described. On a remote back end that saves a
// request, and reads fail with ErrChanged once the object is another.
func OpenInfo(ctx context.Context, info Info) (File, error) {
	return with(ctx, info.Path, func(b Backend) (File, error) { return b.Open(ctx, info) })
}

// Stat describes a file or a directory, following symbolic links.
func Stat(ctx context.Context, path string) (Info, error) {
	return with(ctx, path, func(b Backend) (Info, error) { return b.Stat(ctx, path) })
}

// List describes the entries of one directory in the order of their names, following symbolic
// links. A link that leads nowhere is listed as an empty file, so that opening it fails.
func List(ctx context.Context, dir string) ([]Info, error) {
	return ListWith(ctx, dir, ListOptions{})
}

// ListOptions refine a listing.
type ListOptions struct {
	// Prefix keeps only the names that start with it.
	Prefix string
	// Steady waits for a holder of Lock to finish, so that a local listing is not of half a change.
	Steady bool
	// Pin is given a local directory's names, and says whether to keep its files open while
	// descriptors last. OpenInfo then works even after they are deleted. Call Unpin.
	Pin func(names []string) bool
}

// ListWith is List with options.
func ListWith(ctx context.Context, dir string, options ListOptions) ([]Info, error) {
	return with(ctx, dir, func(b Backend) ([]Info, error) { return b.List(ctx, dir, options) })
}

// Create starts an output. Without overwrite, a file that exists now or at Commit gives an
// *ExistsError. A replaced file keeps its mode and owner, and symbolic links are followed.
func Create(ctx context.Context, path string, overwrite bool) (Output, error) {
	return with(ctx, path, func(b Backend) (Output, error) { return b.Create(ctx, path, overwrite) })
}

// NewStage starts a set of outputs under a directory, which need not exist.
func NewStage(ctx context.Context, dir string) (Stage, error) {
	return with(ctx, dir, func(b Backend) (Stage, error) { return b.NewStage(ctx, dir) })
}

// Edit waits until it holds a file alone, and its directory against Lock.
func Edit(ctx context.Context, path string) (Editor, error) {
	return with(ctx, path, func(b Backend) (Editor, error) { return b.Edit(ctx, path) })
}

// Remove durably deletes files and empty directories of one back end; local ones in the order given.
// A path that is gone already is no error.
func Remove(ctx context.Context, paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := with(ctx, paths[0], func(b Backend) (any, error) { return nil, b.Remove(ctx, paths) })
	return err
}

// Lock waits until it holds a directory against other holders, and against Edit of its files.
func Lock(ctx context.Context, dir string) (Lease, error) {
	return with(ctx, dir, func(b Backend) (Lease, error) { return b.Lock(ctx, dir) })
}
