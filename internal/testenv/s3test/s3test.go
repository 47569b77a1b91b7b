// Package s3test gives a test a directory on the S3 server at INLAY_S3_ENDPOINT, behind a proxy
// that counts requests and can break them.
package s3test

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inlay/inlay/internal/testenv"
	"github.com/inlay/inlay/s3"
)

// The dummy credentials. SeaweedFS takes them from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY as it starts.
const (
	AccessKey = "AKIAINLAYTESTKEY"
	SecretKey = "inlay-test-secret"
)

const bucket = "inlay-test"

// Interceptor stands before each request. It answers itself, or passes the request to next.
type Interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Store is one test's view of the server.
type Store struct {
	// URL is an empty directory.
	URL string

	direct    *awss3.Client
	prefix    string
	sent      atomic.Int64
	mu        sync.Mutex
	requests  []string
	intercept Interceptor
}

// New points the AWS settings of the test, and of the programs that it starts, at the proxy.
func New(t *testing.T) *Store {
	t.Helper()
	endpoint := testenv.Need(t, "INLAY_S3_ENDPOINT")
	target, err := url.Parse(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	s := &Store{prefix: rand.Text() + "/", direct: awss3.New(awss3.Options{BaseEndpoint: &endpoint, Region: "us-east-1", UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, "")})}
	s.URL = "s3://" + bucket + "/" + strings.TrimSuffix(s.prefix, "/")
	if _, err := s.direct.CreateBucket(t.Context(), &awss3.CreateBucketInput{Bucket: aws.String(bucket)}); err != nil && !strings.Contains(err.Error(), "BucketAlready") {
		t.Fatal(err)
	}
	server := httptest.NewServer(s.proxy(target))
	t.Cleanup(func() { server.Close(); s.clear() })
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_S3": server.URL, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	s3.Use(nil)
	return s
}

func (s *Store) proxy(target *url.URL) http.HandlerFunc {
	next := httputil.NewSingleHostReverseProxy(target)
	next.ErrorLog = log.New(io.Discard, "", 0)
	next.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodGet {
			s.sent.Add(max(r.ContentLength, 0))
		}
		return nil
	}
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI()+" "+r.Header.Get("Range")+r.Header.Get("X-Amz-Copy-Source-Range"))
		intercept := s.intercept
		s.mu.Unlock()
		if intercept == nil {
			next.ServeHTTP(w, r)
		} else {
			intercept(w, r, next)
		}
	}
}

// Intercept sets the interceptor; nil removes it.
func (s *Store) Intercept(i Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = i
}

// Traffic returns the requests since the last call, and the bytes that were downloaded.
func (s *Store) Traffic() (requests []string, downloaded int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests, s.sent.Swap(0)
}

// Uploads counts the multipart uploads under URL that were neither completed nor aborted.
func (s *Store) Uploads(t *testing.T) int {
	t.Helper()
	out, err := s.direct.ListMultipartUploads(t.Context(), &awss3.ListMultipartUploadsInput{Bucket: aws.String(bucket)})
	if err != nil {
		t.Fatal(err)
	}
	return len(slices.DeleteFunc(out.Uploads, func(u types.MultipartUpload) bool { return !strings.Contains(*u.Key, s.prefix) }))
}

// clear frees the server's disk, as far as it can.
func (s *Store) clear() {
	ctx := context.Background()
	for pages := awss3.NewListObjectsV2Paginator(s.direct, &awss3.ListObjectsV2Input{Bucket: aws.String(bucket), Prefix: &s.prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return
		}
		for _, o := range page.Contents {
			_, _ = s.direct.DeleteObject(ctx, &awss3.DeleteObjectInput{Bucket: aws.String(bucket), Key: o.Key})
		}
	}
}

// Refuse answers as S3 does when it refuses a request, quoting the credentials in its message.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "<Error><Code>"+code+"</Code><Message>key "+AccessKey+"</Message></Error>")
}
