package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// Web is the back end of http:// and https://, which can only be read.
type Web struct{}

// Tune sets what every transport for ranged reads needs.
func Tune(t *http.Transport) {
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 4*maxBlocks, 2*maxBlocks
	t.ResponseHeaderTimeout = StallTimeout
	t.DisableCompression = true // Ranges count the bytes as they are stored.
}

var webClient = sync.OnceValue(func() *retryablehttp.Client {
	c := retryablehttp.NewClient()
	c.Logger, c.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	c.RetryMax, c.RetryWaitMin, c.RetryWaitMax = Attempts-1, 100*time.Millisecond, 5*time.Second
	c.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		return min(most, retryablehttp.DefaultBackoff(least, most, attempt, response)) // Retry-After may ask for hours.
	}
	Tune(c.HTTPClient.Transport.(*http.Transport))
	c.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer") // It would hand a signed query to another host.
		switch {
		case via[0].URL.Scheme == "https" && next.URL.Scheme != "https":
			return errors.New("the server redirects from https to plain http")
		case len(via) >= 10:
			return errors.New("stopped after 10 redirects")
		}
		return nil
	}
	return c
})

var secrets = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\?[^\s"]+|[^\s"/]*@`) })

// Scrub returns an error that quotes no URL's query or password.
func Scrub(err error) error {
	if onURL := (*url.Error)(nil); errors.As(err, &onURL) {
		err = onURL.Err
	}
	if clean := secrets().ReplaceAllString(err.Error(), ""); clean != err.Error() || errors.Is(err, io.EOF) {
		return errors.New(clean)
	}
	return err
}

// get returns a response with status 200, 206 or 416.
func get(ctx context.Context, address, byteRange string) (*http.Response, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("it is not a valid URL")
	}
	if byteRange != "" {
		request.Header.Set("Range", "bytes="+byteRange)
	}
	response, err := webClient().Do(request)
	if response == nil {
		return nil, Scrub(err)
	}
	status := fmt.Sprintf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusOK, http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		return response, nil
	case http.StatusNotFound, http.StatusGone:
		err = fmt.Errorf("%s: %w", status, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		err = fmt.Errorf("%s: %w", status, fs.ErrPermission)
	default:
		err = Scrub(cmp.Or(err, errors.New(status)))
	}
	response.Body.Close()
	return nil, err
}

// contentRange reads the range that a response holds, and the size of the whole.
func contentRange(response *http.Response) (r storage.Range, size int64, ok bool) {
	var last int64
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &r.Offset, &last, &size)
	r.Length = last + 1 - r.Offset
	return r, size, err == nil && response.StatusCode == http.StatusPartialContent && r.Offset >= 0 && r.Length > 0 && last < size
}

func versionOf(response *http.Response) string {
	return cmp.Or(strings.TrimPrefix(response.Header.Get("ETag"), "W/"), response.Header.Get("Last-Modified"))
}

// Stat asks for the last bytes, since a signed URL allows no HEAD. A file is a Stream unless the
// server gives ranges, and a version by which to tell that they are all of one file.
func (Web) Stat(ctx context.Context, address string) (storage.Info, error) {
	info := storage.Named(address)
	response, err := get(ctx, address, fmt.Sprint(-TailSize))
	if err != nil {
		return info, &storage.Error{Action: "open", Path: info.Path, Err: err}
	}
	defer response.Body.Close()
	info.ModTime, _ = http.ParseTime(response.Header.Get("Last-Modified"))
	info.Version = versionOf(response)
	r, size, ranged := contentRange(response)
	if response.StatusCode == http.StatusOK {
		size = max(response.ContentLength, 0)
		r = storage.Range{Length: size}
	}
	if info.Size = size; r.End() == size && r.Length == min(size, TailSize) {
		ReadTail(&info, response.Body)
	}
	whole := size > 0 && int64(len(info.Tail)) == size
	info.Stream = !whole && (!ranged || info.Version == "")
	return info, nil
}

// Open downloads a Stream to a temporary file, and reads anything else by ranges.
func (w Web) Open(ctx context.Context, info storage.Info) (_ storage.File, err error) {
	if info.Size == 0 && !info.Stream {
		if info, err = w.Stat(ctx, info.Location()); err != nil {
			return nil, err
		}
	}
	if info.Stream {
		return downloadWhole(ctx, info)
	}
	return NewFile(ctx, info, func(ctx context.Context, r storage.Range) (io.ReadCloser, error) {
		response, err := get(ctx, info.Location(), fmt.Sprintf("%d-%d", r.Offset, r.End()-1))
		if err != nil {
			return nil, err
		}
		got, size, ranged := contentRange(response)
		switch {
		case versionOf(response) != info.Version || ranged && size != info.Size:
			err = storage.ErrChanged
		case response.StatusCode == http.StatusOK && r.Length == info.Size:
			return response.Body, nil
		case !ranged || got.Offset != r.Offset:
			err = errors.New("the server did not send the range that was asked for")
		default:
			return response.Body, nil
		}
		response.Body.Close()
		return nil, err
	}), nil
}

func downloadWhole(ctx context.Context, info storage.Info) (storage.File, error) {
	response, err := get(ctx, info.Location(), "")
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return storage.Spool(ctx, info.Path, download{Watch(response.Body), info.Path})
		}
		err = errors.New("the server did not send the whole file")
	}
	return nil, &storage.Error{Action: "open", Path: info.Path, Err: err}
}

type download struct {
	io.Reader
	path string
}

func (d download) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if err != nil && err != io.EOF && !errors.Is(err, context.Canceled) {
		err = &storage.Error{Action: "read", Path: d.path, Err: Dropped(err)}
	}
	return n, err
}

func readOnly(address string) error {
	return errs.Unsupportedf("%s: an HTTP address can only be read, as one file; write to a local path or to s3://", storage.Redact(address))
}

// List is refused.
func (Web) List(_ context.Context, dir string, _ storage.ListOptions) ([]storage.Info, error) {
	return nil, readOnly(dir)
}

// Create is refused.
func (Web) Create(_ context.Context, path string, _ bool) (storage.Output, error) {
	return nil, readOnly(path)
}

// NewStage is refused.
func (Web) NewStage(_ context.Context, dir string) (storage.Stage, error) { return nil, readOnly(dir) }

// Edit is refused.
func (Web) Edit(_ context.Context, path string) (storage.Editor, error) { return nil, readOnly(path) }

// Remove is refused.
func (Web) Remove(_ context.Context, paths []string) error { return readOnly(paths[0]) }

// Lock is refused.
func (Web) Lock(_ context.Context, dir string) (storage.Lease, error) { return nil, readOnly(dir) }

func init() {
	storage.Register("http", Web{})
	storage.Register("https", Web{})
}
