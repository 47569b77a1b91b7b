//go:build !amd64 || purego

package codec

import "github.com/klauspost/compress/s2"

func decodeSnappy(dst, src []byte) error {
	_, err := s2.Decode(dst, src)
	return err
}
