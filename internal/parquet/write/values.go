package write

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// appendValues appends values in any encoding but a dictionary's.
func appendValues(dst []byte, v *column.Values, p column.Physical, encoding format.Encoding) ([]byte, error) {
	switch {
	case encoding != format.Plain:
		room := borrow[byte](v.Size() + 1024)
		defer recycle(room)
		encoded, err := encodeValues(room[:0], v, p, encoding)
		return append(dst, encoded...), err
	case p == column.Boolean:
		return packBytes(dst, v.Data, 1), nil
	case p == column.ByteArray:
		return appendByteArrays(dst, v), nil
	}
	return append(dst, v.Data...), nil
}

func encodeValues(dst []byte, v *column.Values, p column.Physical, encoding format.Encoding) ([]byte, error) {
	switch {
	case encoding == format.ByteStreamSplit:
		return new(bytestreamsplit.Encoding).EncodeFixedLenByteArray(dst, v.Data, v.Width)
	case p == column.Int32:
		return new(delta.BinaryPackedEncoding).EncodeInt32(dst, column.As[int32](v.Data))
	case p == column.Int64:
		return new(delta.BinaryPackedEncoding).EncodeInt64(dst, column.As[int64](v.Data))
	case p == column.FixedLenByteArray:
		return new(delta.ByteArrayEncoding).EncodeFixedLenByteArray(dst, v.Data, v.Width)
	}
	return new(delta.ByteArrayEncoding).EncodeByteArray(dst, v.Data, v.Offsets)
}

// copySlack is the size of a move that is quicker than a copy of the exact length.
const copySlack = 32

// appendByteArrays appends each value after its length.
func appendByteArrays(dst []byte, v *column.Values) []byte {
	if v.Len() == 0 {
		return dst
	}
	dst, out := column.Extend(dst, v.Size()+copySlack)
	data, start, at := v.Data, int(v.Offsets[0]), 0
	for _, offset := range v.Offsets[1:] {
		n := int(offset) - start
		binary.LittleEndian.PutUint32(out[at:], uint32(n))
		if n <= copySlack && start+copySlack <= len(data) {
			moved := [copySlack]byte(data[start:])
			*(*[copySlack]byte)(out[at+4:]) = moved
		} else {
			copy(out[at+4:], data[start:offset])
		}
		start, at = int(offset), at+4+n
	}
	return dst[:len(dst)-copySlack]
}
