package s3

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inlay/inlay/internal/storage"
)

// A writer claims a directory by putting an empty object of its own there, and then listing the
// claims. It holds the lease if no other is younger than leaseTime by the store's clock. Of two
// writers, at least one sees the other, because S3 lists what has been put. The objects are empty
// so that no engine takes them for data; their ETags are thus all alike, which rules out If-Match.
const claimPrefix = "_inlay-lock-"

// leaseTime is how long the claim of a killed writer shuts the others out.
var leaseTime = 15 * time.Second

var errLapsed = errors.New("its lease ran out, as the store did not answer in time; run the command again")

type lease struct {
	dir, claim object
	ctx        context.Context
	stop       context.CancelFunc
	renewer    sync.WaitGroup

	mu      sync.Mutex
	renewed time.Time // when the last successful put began
}

func (b *backend) Lock(ctx context.Context, dir string) (storage.Lease, error) {
	o, err := b.locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	l, err := o.lock(ctx)
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (o object) lock(ctx context.Context) (*lease, error) {
	l := &lease{dir: o, ctx: ctx}
	var tried time.Time
	err := storage.Poll(ctx, 500*time.Millisecond, func() (bool, error) {
		// Waiting writers only look, so that their claims do not keep each other out.
		if time.Since(tried) < leaseTime/8 {
			if claims, err := o.list(ctx, claimPrefix); err != nil || len(claims) > 0 {
				return false, err
			}
		}
		tried = time.Now()
		return l.try()
	})
	if err != nil {
		return nil, err
	}
	// The lease outlives a cancellation, so that a change that was begun can be finished.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	l.stop = stop
	l.renewer.Go(func() { l.renew(renewing) })
	return l, nil
}

func (l *lease) try() (held bool, err error) {
	l.claim, l.renewed = l.dir.child(claimPrefix+rand.Text()), time.Now()
	defer func() {
		if !held {
			l.withdraw()
		}
	}()
	if err := l.put(l.ctx); err != nil {
		return false, err
	}
	claims, err := l.dir.list(l.ctx, claimPrefix)
	own := slices.IndexFunc(claims, func(c storage.Info) bool { return c.Path == l.claim.url() })
	if own < 0 {
		return false, cmp.Or(err, l.dir.failure("lock", errors.New("the store does not list an object that was just written")))
	}
	var expired []object
	for i, c := range claims {
		if i == own {
			continue
		}
		if claims[own].ModTime.Sub(c.ModTime) <= leaseTime {
			return false, nil
		}
		expired = append(expired, l.dir.child(storage.Base(c.Path)))
	}
	err = remove(l.ctx, expired...)
	return err == nil, err
}

func (l *lease) put(ctx context.Context) error {
	_, err := l.claim.client.PutObject(ctx, &awss3.PutObjectInput{Bucket: &l.claim.bucket, Key: &l.claim.key})
	return l.dir.failure("lock", err)
}

func (l *lease) renew(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaseTime / 8):
		}
		// A put that was cancelled could land after the claim is withdrawn.
		began := time.Now()
		putting, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime/4)
		if l.Check() == nil && l.put(putting) == nil && l.Check() == nil {
			l.mu.Lock()
			l.renewed = began
			l.mu.Unlock()
		}
		cancel()
	}
}

// Check leaves half of the lease's time for the request that follows it.
func (l *lease) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The monotonic clock stands still while a machine sleeps.
	if max(time.Since(l.renewed), time.Since(l.renewed.Round(0))) > leaseTime/2 {
		return l.dir.failure("change", errLapsed)
	}
	return nil
}

func (l *lease) Release() {
	l.stop()
	l.renewer.Wait()
	l.withdraw()
}

// withdraw may fail, and then the claim expires.
func (l *lease) withdraw() {
	ctx, cancel := afterwards(l.ctx)
	defer cancel()
	_ = remove(ctx, l.claim)
}
