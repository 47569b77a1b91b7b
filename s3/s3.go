// Package s3 lets inlay read and write s3:// URLs. Importing it is enough:
//
//	import _ "github.com/inlay/inlay/s3"
//
// Credentials, region and endpoint are then those that the AWS SDK finds in the environment and
// in its shared files, at the first use of a URL. AWS_NO_SIGN_REQUEST=true reads a public bucket
// without credentials. Use sets a client of your own instead.
package s3

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/remote"
)

func init() { Use(nil) }

// Use sends all later requests for s3:// URLs through client.
// With nil, the environment is read again at the next one.
func Use(client *awss3.Client) {
	storage.Register("s3", &backend{client: client, buckets: map[string]*blob.Bucket{}})
}

type backend struct {
	mu      sync.Mutex
	client  *awss3.Client
	buckets map[string]*blob.Bucket
}

func defaultClient(ctx context.Context) (*awss3.Client, error) {
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(remote.Tune)),
		config.WithLogger(logging.Nop{}),
		config.WithRetryer(func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.MaxAttempts, o.RateLimiter = remote.Attempts, ratelimit.None
				// Amazon throttles with 503, which the SDK knows, and other stores with 429.
				o.Retryables = append(o.Retryables, retry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusTooManyRequests: {}}})
			})
		}))
	if err != nil {
		return nil, err
	}
	if anonymous, _ := strconv.ParseBool(os.Getenv("AWS_NO_SIGN_REQUEST")); anonymous {
		cfg.Credentials = aws.AnonymousCredentials{}
	}
	return awss3.NewFromConfig(cfg, func(o *awss3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		// Other stores seldom have a DNS name for each bucket, or Amazon's optional checksums.
		o.UsePathStyle = o.BaseEndpoint != nil
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	}), nil
}

// object is a key in a bucket. Reads go through blob; what blob cannot express,
// such as a multipart upload that is completed later, goes to the client under it.
type object struct {
	client *awss3.Client
	blob   *blob.Bucket
	bucket string
	key    string
}

func (b *backend) locate(ctx context.Context, url string) (o object, err error) {
	_, rest, _ := strings.Cut(url, "://")
	o.bucket, o.key, _ = strings.Cut(rest, "/")
	if o.bucket == "" || storage.Redact(url) != url || strings.ContainsAny(o.bucket, "?*") {
		shown, _, _ := strings.Cut(storage.Redact(url), "?")
		return o, errs.Usagef("%s: an S3 URL is s3://BUCKET/KEY; credentials and the endpoint come from the AWS settings", shown)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.client == nil {
		if b.client, err = defaultClient(ctx); err != nil {
			return o, o.failure("open", err)
		}
	}
	if b.buckets[o.bucket] == nil {
		b.buckets[o.bucket], err = s3blob.OpenBucket(ctx, b.client, o.bucket, nil)
	}
	o.client, o.blob = b.client, b.buckets[o.bucket]
	return o, o.failure("open", err)
}

func (o object) url() string { return "s3://" + o.bucket + "/" + o.key }

// prefix is what the keys inside o start with, if it is a directory.
func (o object) prefix() string {
	if o.isDir() {
		return o.key
	}
	return o.key + "/"
}

// isDir reports whether the key can name nothing but a directory.
func (o object) isDir() bool { return o.key == "" || strings.HasSuffix(o.key, "/") }

func (o object) child(name string) object {
	o.key = o.prefix() + name
	return o
}
