package adapt

import (
	"encoding/binary"

	"github.com/inlay/inlay/internal/column"
)

func converterFor(from, to column.Type) converter {
	if from == column.Int32Type && to == column.Int64Type {
		return func(dst, value []byte) ([]byte, error) {
			return binary.LittleEndian.AppendUint64(dst, uint64(column.IntOf(value))), nil
		}
	}
	return nil
}
