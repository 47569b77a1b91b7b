package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/remote"
)

// explained is advice that keeps the identity of a plainer error.
type explained struct {
	advice string
	kind   error
}

func (e *explained) Error() string { return e.advice }
func (e *explained) Unwrap() error { return e.kind }

// conflictCode refuses a conditional write that met another request for its key, whatever became of that.
const conflictCode = "ConditionalRequestConflict"

var errNoObject = &explained{"there is no such object", fs.ErrNotExist}

func (o object) failure(action string, err error) error {
	if err == nil {
		return nil
	}
	return &storage.Error{Action: action, Path: o.url(), Err: o.explain(err)}
}

// answer returns the status and the error code with which the store refused a request.
func answer(err error) (status int, code string) {
	if response := (*smithyhttp.ResponseError)(nil); errors.As(err, &response) {
		status = response.HTTPStatusCode()
	}
	if api := smithy.APIError(nil); errors.As(err, &api) {
		code = api.ErrorCode()
	}
	return status, code
}

// explain gives the store's error code but never its message, which may quote a key or a signature.
func (o object) explain(err error) error {
	status, code := answer(err)
	var signing *v4.SigningError
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.As(err, &signing) || strings.Contains(err.Error(), "get credentials"):
		return &explained{"no usable AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, " +
			"or AWS_NO_SIGN_REQUEST=true for a public bucket", fs.ErrPermission}
	case code == "NoSuchBucket":
		return fmt.Errorf("the bucket %s does not exist; check its name and the endpoint", o.bucket)
	case status == http.StatusMovedPermanently || code == "AuthorizationHeaderMalformed":
		return fmt.Errorf("the bucket %s is in another region; set AWS_REGION", o.bucket)
	case status == http.StatusPreconditionFailed || code == "PreconditionFailed" || code == conflictCode:
		return storage.ErrChanged
	case status == http.StatusNotFound && code != "NoSuchUpload":
		return errNoObject
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		return &explained{fmt.Sprintf("access is denied (%s); check the credentials and the bucket's policy", code), fs.ErrPermission}
	case code != "" || status >= http.StatusMultipleChoices:
		return fmt.Errorf("the store answered %d %s", status, code)
	}
	if sending := (*smithyhttp.RequestSendError)(nil); errors.As(err, &sending) {
		return fmt.Errorf("the connection failed: %w", remote.Scrub(sending.Err))
	}
	return remote.Scrub(err)
}
