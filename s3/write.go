package s3

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

const (
	// width is how many small requests of one step are under way at once.
	width = 32
	// maxWaiting is how many bytes of small outputs a stage keeps, to publish each in one request.
	maxWaiting = 16 << 20
)

func (b *backend) Create(ctx context.Context, url string, overwrite bool) (storage.Output, error) {
	o, err := b.locate(ctx, url)
	if err != nil {
		return nil, err
	}
	if o.isDir() {
		return nil, errs.Usagef("%s is a directory; name a file", url)
	}
	// This only spares the work: the condition on the write is what protects the object.
	if !overwrite {
		if head, err := o.head(ctx); err == nil && aws.ToInt64(head.ContentLength) > 0 {
			return nil, &storage.ExistsError{Path: url}
		}
	}
	return o.newUpload(ctx, overwrite), nil
}

func (b *backend) Remove(ctx context.Context, urls []string) error {
	objects := map[string][]object{}
	for _, url := range urls {
		o, err := b.locate(ctx, url)
		if err != nil {
			return err
		}
		objects[o.bucket] = append(objects[o.bucket], o)
	}
	for _, inBucket := range objects {
		if err := remove(ctx, inBucket...); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes objects of one bucket, a thousand in a request.
func remove(ctx context.Context, objects ...object) error {
	var (
		listable []object
		mu       sync.Mutex
		single   []object
	)
	for _, o := range objects {
		// The list is XML, in which other characters would be replaced, and another key deleted.
		if len(objects) > 1 && utf8.ValidString(o.key) && !strings.ContainsFunc(o.key, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			listable = append(listable, o)
		} else {
			single = append(single, o)
		}
	}
	batches := slices.Collect(slices.Chunk(listable, 1000))
	err := storage.Concurrently(ctx, width, len(batches), func(i int) error {
		o, keys := batches[i][0], make([]types.ObjectIdentifier, len(batches[i]))
		for j := range keys {
			keys[j].Key = &batches[i][j].key
		}
		out, err := o.client.DeleteObjects(ctx, &awss3.DeleteObjectsInput{Bucket: &o.bucket, Delete: &types.Delete{Objects: keys, Quiet: aws.Bool(true)}})
		if err != nil {
			return o.failure("remove", err)
		}
		// Keys fail one by one inside a 200, where the SDK retries nothing.
		mu.Lock()
		defer mu.Unlock()
		for _, failed := range out.Errors {
			o.key = aws.ToString(failed.Key)
			single = append(single, o)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return storage.Concurrently(ctx, width, len(single), func(i int) error {
		o := single[i]
		_, err := o.client.DeleteObject(ctx, &awss3.DeleteObjectInput{Bucket: &o.bucket, Key: &o.key})
		return o.failure("remove", err)
	})
}

// stage holds uploads that are not completed, which no listing shows.
type stage struct {
	ctx context.Context
	dir object

	mu      sync.Mutex
	uploads map[string]*upload
	waiting int
}

func (b *backend) NewStage(ctx context.Context, dir string) (storage.Stage, error) {
	o, err := b.locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &stage{ctx: ctx, dir: o, uploads: map[string]*upload{}}, nil
}

func (s *stage) Create(name string, overwrite bool) (storage.Output, error) {
	if err := storage.CheckName(name); err != nil {
		return nil, err
	}
	return &stagedUpload{upload: s.dir.child(name).newUpload(s.ctx, overwrite), stage: s, name: name}, nil
}

type stagedUpload struct {
	*upload
	stage  *stage
	name   string
	staged bool
}

func (u *stagedUpload) Commit() error {
	s := u.stage
	s.mu.Lock()
	mayWait := u.id == nil && s.waiting+cap(u.buffer) <= maxWaiting
	if mayWait {
		s.waiting += cap(u.buffer)
	}
	s.uploads[u.name], u.staged = u.upload, true
	s.mu.Unlock()
	return u.seal(mayWait)
}

func (u *stagedUpload) Abort() {
	if !u.staged {
		u.upload.Abort()
	}
}

func (s *stage) Prepare() error {
	for _, u := range s.uploads {
		if err := u.wait(); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) Publish(names ...string) error {
	if len(names) == 0 {
		if err := s.Prepare(); err != nil {
			return err
		}
		names = slices.Sorted(maps.Keys(s.uploads))
	}
	err := storage.Concurrently(s.ctx, width, len(names), func(i int) error { return s.uploads[names[i]].publish() })
	var added []object
	for _, name := range names {
		if u := s.uploads[name]; u.ended {
			if u.Abort(); u.ifNoneMatch != nil {
				added = append(added, u.object)
			}
			delete(s.uploads, name)
		}
	}
	if err != nil {
		ctx, cancel := afterwards(s.ctx)
		defer cancel()
		err = errors.Join(err, remove(ctx, added...))
	}
	return err
}

func (s *stage) Abort() {
	left := slices.Collect(maps.Values(s.uploads))
	clear(s.uploads)
	_ = storage.Concurrently(context.WithoutCancel(s.ctx), width, len(left), func(i int) error { left[i].Abort(); return nil })
}

// editor holds the lease of an object's directory. An object can only be replaced.
type editor struct {
	*file
	ctx   context.Context
	lease *lease
}

func (b *backend) Edit(ctx context.Context, url string) (storage.Editor, error) {
	o, err := b.locate(ctx, url)
	if err != nil {
		return nil, err
	}
	dir := o
	dir.key = o.key[:strings.LastIndexByte(o.key, '/')+1]
	e := &editor{ctx: ctx}
	if e.lease, err = dir.lock(ctx); err != nil {
		return nil, err
	}
	if e.file, err = o.open(ctx, storage.Info{}); err != nil {
		e.lease.Release()
		return nil, err
	}
	return e, nil
}

func (e *editor) InPlace() bool                      { return false }
func (e *editor) WriteAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }
func (e *editor) Truncate(int64) error               { return errors.ErrUnsupported }
func (e *editor) Sync() error                        { return errors.ErrUnsupported }

func (e *editor) Replace() (storage.Output, error) {
	old, err := e.head(e.ctx)
	if err != nil {
		return nil, e.failure("open", err)
	}
	u := e.newUpload(e.ctx, true)
	u.inherit(*old)
	u.ifMatch, u.beforePublish = aws.String(e.Info().Version), e.lease.Check
	return u, nil
}

func (e *editor) Close() error {
	defer e.lease.Release()
	return e.file.Close()
}
