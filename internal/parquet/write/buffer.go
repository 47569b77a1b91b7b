package write

import (
	"unsafe"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/pool"
)

// reserve returns s with room for n more elements. s is nil or came from reserve.
func reserve[T column.Number](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	memory := pool.Get(max(len(s)+n, 2*len(s)) * int(unsafe.Sizeof(s[0])))
	grown := append(column.As[T](memory)[:0], s...)
	recycle(s)
	return grown
}

// towards is reserve for a buffer that is likely to fill up. Once it is an eighth full it takes
// its final size, or the columns of a wide table would all leave every smaller size behind.
func towards[T column.Number](s []T, n, full int) []T {
	if need := len(s) + n; need > cap(s) && need > full/8 && need <= full {
		grown := append(borrow[T](full)[:0], s...)
		recycle(s)
		return grown
	}
	return reserve(s, n)
}

// extend is column.Extend on pooled memory.
func extend[T column.Number](s []T, n int) (whole, added []T) {
	whole = reserve(s, n)[:len(s)+n]
	return whole, whole[len(s):]
}

// borrow returns n elements of undefined content.
func borrow[T column.Number](n int) []T { return reserve[T](nil, n)[:n] }

// recycle gives back memory that came from reserve.
func recycle[T column.Number](s []T) { pool.Put(column.Bytes(s[:cap(s)])) }

// reserveValues makes room for count more values of size bytes in all.
func reserveValues(v *column.Values, count, size int) {
	v.Data = reserve(v.Data, size)
	if v.Width == 0 {
		v.Offsets = reserve(v.Offsets, count+1)
	}
}

// dataBytes is the size of values without their offsets.
func dataBytes(v *column.Values) int { return v.Size() - 4*max(len(v.Offsets)-1, 0) }

func recycleValues(v *column.Values) {
	recycle(v.Data)
	recycle(v.Offsets)
	v.Data, v.Offsets = nil, nil
}

// recycleVector empties a vector whose memory came from reserve.
func recycleVector(v *column.Vector) {
	recycle(v.Def)
	recycle(v.Rep)
	recycle(v.Index)
	recycleValues(&v.Values)
	*v = column.Vector{Values: v.Values}
}
