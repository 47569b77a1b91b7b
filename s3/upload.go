package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

const (
	// minPart is S3's least size for a part that is not the last.
	minPart = 5 << 20
	// maxCopy is the most that one request copies inside the store.
	maxCopy = 512 << 20
	// writeTag is the metadata key by which a writer knows an object for its own.
	writeTag = "inlay-write"
	// cleanupTime bounds the requests that are made after a cancellation.
	cleanupTime = 20 * time.Second
)

// sending bounds the parts that all uploads have under way, and so their memory.
var sending = make(chan struct{}, 8)

// upload is an object being written. It becomes a multipart upload once it has a whole part.
type upload struct {
	object
	ctx    context.Context
	cancel context.CancelFunc
	// ifMatch and ifNoneMatch are the conditions of publication.
	ifMatch, ifNoneMatch *string
	settings             awss3.HeadObjectOutput
	beforePublish        func() error

	buffer  []byte
	copied  map[object]string // the version of each source of a part
	id      *string
	parts   []*types.CompletedPart
	senders *errgroup.Group
	sendCtx context.Context
	ended   bool
}

func (o object) newUpload(ctx context.Context, overwrite bool) *upload {
	u := &upload{object: o, copied: map[object]string{}}
	u.ctx, u.cancel = context.WithCancel(ctx)
	u.senders, u.sendCtx = errgroup.WithContext(u.ctx)
	if u.inherit(awss3.HeadObjectOutput{}); !overwrite {
		u.ifNoneMatch = aws.String("*")
	}
	return u
}

// inherit takes over the type, class, encryption and metadata of the object that is replaced.
func (u *upload) inherit(old awss3.HeadObjectOutput) {
	u.settings, u.settings.Metadata = old, map[string]string{}
	maps.Copy(u.settings.Metadata, old.Metadata)
	u.settings.Metadata[writeTag] = rand.Text()
}

// partSize doubles every 1,000 parts, so that the 10,000 allowed hold 7.8 TiB and none passes S3's 5 GiB.
func (u *upload) partSize() int { return 8 << 20 << min(len(u.parts)/1000, 9) }

func (u *upload) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), u.partSize()-len(u.buffer))
		if u.buffer, rest = append(u.buffer, rest[:n]...), rest[n:]; len(u.buffer) == u.partSize() {
			if err := u.sendBuffer(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), u.ctx.Err()
}

// CopyFrom leaves long ranges of another object to the store.
func (u *upload) CopyFrom(src storage.File, r storage.Range) error {
	from, ok := src.(interface{ source() object })
	var topUp int64 // what makes the buffer a part that may come before others
	if len(u.buffer) > 0 {
		topUp = max(minPart-int64(len(u.buffer)), 0)
	}
	if !ok || from.source().client != u.client || r.Length-topUp < int64(u.partSize()) {
		return storage.Copy(u, src, r)
	}
	err := storage.Copy(u, src, storage.Range{Offset: r.Offset, Length: topUp})
	if err == nil && len(u.buffer) > 0 {
		err = u.sendBuffer()
	}
	u.copied[from.source()] = src.Info().Version
	source := from.source().bucket + "/" + strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(from.source().key))
	for at, left := r.Offset+topUp, (r.Length-topUp+maxCopy-1)/maxCopy; left > 0 && err == nil; left-- {
		end := at + (r.End()-at)/left
		err = u.copyPart(source, fmt.Sprintf("bytes=%d-%d", at, end-1))
		at = end
	}
	return err
}

func (u *upload) copyPart(source, byteRange string) error {
	return u.addPart(func(number *int32) (*string, error) {
		out, err := u.client.UploadPartCopy(u.sendCtx, &awss3.UploadPartCopyInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id,
			PartNumber: number, CopySource: &source, CopySourceRange: &byteRange})
		if err != nil {
			return nil, err
		}
		return out.CopyPartResult.ETag, nil
	})
}

func (u *upload) sendBuffer() error {
	data := u.buffer
	u.buffer = nil
	return u.addPart(func(number *int32) (*string, error) {
		out, err := u.client.UploadPart(u.sendCtx, &awss3.UploadPartInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id,
			PartNumber: number, Body: bytes.NewReader(data)})
		if err != nil {
			return nil, err
		}
		return out.ETag, nil
	})
}

// addPart starts a request beside the others, and returns the failure of an earlier one.
func (u *upload) addPart(send func(number *int32) (etag *string, err error)) error {
	if u.id == nil {
		s := &u.settings
		// Were it cancelled, the upload could be left begun with no one knowing its ID.
		ctx, cancel := afterwards(u.ctx)
		defer cancel()
		out, err := u.client.CreateMultipartUpload(ctx, &awss3.CreateMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, Metadata: s.Metadata,
			ContentType: s.ContentType, StorageClass: s.StorageClass, ServerSideEncryption: s.ServerSideEncryption, SSEKMSKeyId: s.SSEKMSKeyId})
		if err != nil {
			return u.failure("write", err)
		}
		u.id = out.UploadId
	}
	select {
	case <-u.sendCtx.Done():
		return u.failure("write", context.Cause(u.sendCtx))
	case sending <- struct{}{}:
	}
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(u.parts) + 1))}
	u.parts = append(u.parts, part)
	u.senders.Go(func() error {
		defer func() { <-sending }()
		return work.Guard(func() (err error) { part.ETag, err = send(part.PartNumber); return err })
	})
	return nil
}

// afterwards returns a context for a request that must be made even after a cancellation.
func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
}

// seal starts to send what is left, unless it is all there is and may wait in memory.
func (u *upload) seal(mayWait bool) error {
	if len(u.buffer) == 0 || u.id == nil && mayWait {
		return nil
	}
	return u.sendBuffer()
}

// wait ends the parts, and checks that what was copied is still the version that was opened.
// A condition on each copy would do, but SeaweedFS fails it for objects that were themselves copied.
func (u *upload) wait() error {
	if err := u.senders.Wait(); err != nil {
		return u.failure("write", err)
	}
	for source, was := range u.copied {
		now, err := source.head(u.ctx)
		if err == nil && version(now.ETag) != was {
			err = storage.ErrChanged
		}
		if err != nil {
			return source.failure("read", err)
		}
	}
	clear(u.copied)
	return nil
}

func (u *upload) Commit() error {
	defer u.Abort()
	if err := u.seal(true); err != nil {
		return err
	}
	return u.publish()
}

func (u *upload) publish() error {
	err := u.wait()
	if err == nil && u.beforePublish != nil {
		err = u.beforePublish()
	}
	if err = cmp.Or(err, u.ctx.Err()); err != nil {
		return err
	}
	// A request whose answer was lost may have worked, and its retry then fails the condition.
	if err = u.complete(); err == nil || u.isPublished() {
		u.ended, u.buffer = true, nil
		return nil
	}
	switch _, code := answer(err); {
	case u.ifNoneMatch != nil && code != conflictCode && errors.Is(u.explain(err), storage.ErrChanged):
		return &storage.ExistsError{Path: u.url()}
	case u.ifMatch != nil && errors.Is(u.explain(err), errNoObject):
		err = storage.ErrChanged // It was deleted.
	}
	return u.failure("write", err)
}

// complete is not cancelled, so that its outcome is known.
func (u *upload) complete() (err error) {
	ctx, s := context.WithoutCancel(u.ctx), &u.settings
	if u.id == nil {
		_, err = u.client.PutObject(ctx, &awss3.PutObjectInput{Bucket: &u.bucket, Key: &u.key, Body: bytes.NewReader(u.buffer),
			IfMatch: u.ifMatch, IfNoneMatch: u.ifNoneMatch, Metadata: s.Metadata,
			ContentType: s.ContentType, StorageClass: s.StorageClass, ServerSideEncryption: s.ServerSideEncryption, SSEKMSKeyId: s.SSEKMSKeyId}, retryConflict)
		return err
	}
	parts := make([]types.CompletedPart, len(u.parts))
	for i, part := range u.parts {
		parts[i] = *part
	}
	_, err = u.client.CompleteMultipartUpload(ctx, &awss3.CompleteMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id,
		MultipartUpload: &types.CompletedMultipartUpload{Parts: parts}, IfMatch: u.ifMatch, IfNoneMatch: u.ifNoneMatch})
	return err
}

// retryConflict is for a single request. After a conflict, a multipart upload has to be sent anew.
func retryConflict(o *awss3.Options) { o.Retryer = retry.AddWithErrorCodes(o.Retryer, conflictCode) }

func (u *upload) isPublished() bool {
	ctx, cancel := afterwards(u.ctx)
	defer cancel()
	head, err := u.head(ctx)
	return err == nil && head.Metadata[writeTag] == u.settings.Metadata[writeTag]
}

func (u *upload) Abort() {
	u.cancel()
	_ = u.senders.Wait()
	if !u.ended && u.id != nil {
		ctx, cancel := afterwards(u.ctx)
		defer cancel()
		// If this fails too, the parts stay invisible until the bucket's lifecycle rule removes them.
		_, _ = u.client.AbortMultipartUpload(ctx, &awss3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id})
	}
	u.ended, u.buffer = true, nil
}
