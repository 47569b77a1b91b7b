package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	neturl "net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"gocloud.dev/blob"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/remote"
)

// get reads a range, of any version if etag is nil. Here and in Stat the key is given to the
// request as it is: blob would escape the "../" of a partition key, which no other engine does.
func (o object) get(ctx context.Context, byteRange string, etag *string) (*awss3.GetObjectOutput, io.ReadCloser, error) {
	reader, err := o.blob.NewRangeReader(ctx, strings.ToValidUTF8(o.key, "?"), 0, -1, &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
		var in *awss3.GetObjectInput
		as(&in)
		in.Key, in.Range, in.IfMatch = &o.key, aws.String("bytes="+byteRange), etag
		return nil
	}})
	if err != nil {
		return nil, nil, err
	}
	var out awss3.GetObjectOutput
	reader.As(&out)
	out.ContentLength = aws.Int64(reader.Size())
	return &out, reader, nil
}

// describe costs one request, which also brings the footer of most Parquet files.
func (o object) describe(ctx context.Context) (storage.Info, error) {
	info := storage.Info{Path: o.url()}
	out, body, err := o.get(ctx, fmt.Sprint(-remote.TailSize), nil)
	if status, _ := answer(err); status == http.StatusRequestedRangeNotSatisfiable { // It is empty.
		var head *awss3.HeadObjectOutput
		if head, err = o.head(ctx); err == nil {
			info.Size, info.ModTime, info.Version = aws.ToInt64(head.ContentLength), aws.ToTime(head.LastModified), version(head.ETag)
		}
		return info, o.failure("open", err)
	}
	if err != nil {
		return info, o.failure("open", err)
	}
	defer body.Close()
	info.Size, info.ModTime, info.Version = *out.ContentLength, aws.ToTime(out.LastModified), version(out.ETag)
	if out.ContentRange != nil || info.Size <= remote.TailSize {
		remote.ReadTail(&info, body)
	}
	return info, nil
}

func (o object) head(ctx context.Context) (*awss3.HeadObjectOutput, error) {
	return o.client.HeadObject(ctx, &awss3.HeadObjectInput{Bucket: &o.bucket, Key: &o.key})
}

// version quotes an ETag, which some stores do in one answer and not in another.
func version(etag *string) string { return `"` + strings.Trim(aws.ToString(etag), `"`) + `"` }

func (b *backend) Stat(ctx context.Context, url string) (info storage.Info, err error) {
	o, err := b.locate(ctx, url)
	if err != nil {
		return info, err
	}
	if err = o.failure("open", errNoObject); !o.isDir() {
		// Some stores answer for a directory as for an empty object.
		info, err = o.describe(ctx)
		if info.Size > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return info, err
		}
	}
	inside, _, listErr := o.blob.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{BeforeList: func(as func(any) bool) error {
		var in *awss3.ListObjectsV2Input
		as(&in)
		in.Prefix, in.EncodingType = aws.String(o.prefix()), types.EncodingTypeUrl
		return nil
	}})
	switch {
	case listErr == nil && (len(inside) > 0 || o.key == ""):
		return storage.Info{Path: url, Dir: true}, nil
	case listErr != nil && o.isDir():
		return info, o.failure("open", listErr)
	}
	return info, err
}

func (b *backend) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Info, error) {
	o, err := b.locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	return o.list(ctx, options.Prefix)
}

// list asks for encoded keys, since XML cannot carry every character of one.
// blob does not tell whether the store obliged.
func (o object) list(ctx context.Context, start string) (entries []storage.Info, _ error) {
	pages := awss3.NewListObjectsV2Paginator(o.client, &awss3.ListObjectsV2Input{
		Bucket: &o.bucket, Prefix: aws.String(o.prefix() + start), Delimiter: aws.String("/"), EncodingType: types.EncodingTypeUrl,
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, o.failure("list", err)
		}
		add := func(listed *string, info storage.Info) {
			key := aws.ToString(listed)
			if page.EncodingType == types.EncodingTypeUrl && err == nil {
				key, err = neturl.QueryUnescape(key)
			}
			// A console marks a folder with an empty object whose key is the prefix itself.
			if name := strings.Trim(strings.TrimPrefix(key, o.prefix()), "/"); name != "" {
				info.Path = o.child(name).url()
				entries = append(entries, info)
			}
		}
		for _, file := range page.Contents {
			add(file.Key, storage.Info{Size: aws.ToInt64(file.Size), ModTime: aws.ToTime(file.LastModified), Version: version(file.ETag)})
		}
		for _, dir := range page.CommonPrefixes {
			add(dir.Prefix, storage.Info{Dir: true})
		}
		if err != nil {
			return nil, o.failure("list", err)
		}
	}
	slices.SortFunc(entries, func(a, b storage.Info) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

// file is an open object.
type file struct {
	*remote.File
	object
}

func (f *file) source() object { return f.object }

func (b *backend) Open(ctx context.Context, info storage.Info) (storage.File, error) {
	o, err := b.locate(ctx, info.Location())
	if err != nil {
		return nil, err
	}
	f, err := o.open(ctx, info)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (o object) open(ctx context.Context, info storage.Info) (_ *file, err error) {
	switch {
	case o.isDir():
		return nil, o.failure("open", errors.New("it is a directory"))
	case info.Version == "":
		if info, err = o.describe(ctx); err != nil {
			return nil, err
		}
	}
	f := &file{object: o}
	f.File = remote.NewFile(ctx, info, func(ctx context.Context, r storage.Range) (io.ReadCloser, error) {
		out, body, err := o.get(ctx, fmt.Sprintf("%d-%d", r.Offset, r.End()-1), &info.Version)
		switch {
		case err != nil:
			if err = o.explain(err); errors.Is(err, fs.ErrNotExist) {
				err = storage.ErrChanged
			}
			return nil, err
		case version(out.ETag) != info.Version:
			err = storage.ErrChanged
		case out.ContentRange == nil && r.Offset > 0:
			err = errors.New("the store did not send the range that was asked for")
		default:
			return body, nil
		}
		body.Close()
		return nil, err
	})
	return f, nil
}
