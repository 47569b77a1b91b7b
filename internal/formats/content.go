package formats

import (
	"bytes"
)

// OfContent returns the binary format whose magic bytes a file starts with, and otherwise named,
// which is the format that its name gives, or nil.
func OfContent(start []byte, named *Format) *Format {
	for _, f := range known {
		for _, magic := range f.Magics {
			if bytes.HasPrefix(start, []byte(magic)) && (!looksLikeText(start) || named == nil && len(start) == len(magic)) {
				return f
			}
		}
	}
	return named
}

// IsBinary reports whether bytes start a binary format, or text compressed with gzip or zstd.
func IsBinary(start []byte) bool {
	return OfContent(start, nil) != nil || bytes.HasPrefix(start, []byte("\x1f\x8b")) || bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd"))
}

// looksLikeText keeps a CSV file whose first column is named PARENT from being taken for Parquet.
func looksLikeText(start []byte) bool {
	return !bytes.ContainsFunc(start, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' })
}

// OfText returns the format of a pipe that is not binary: JSON if it starts as that does, else CSV.
func OfText(start []byte) *Format {
	start = bytes.TrimLeft(start, "\ufeff \t\r\n")
	for bytes.HasPrefix(start, []byte("//")) || bytes.HasPrefix(start, []byte("```")) { // which the JSON reader passes over
		_, start, _ = bytes.Cut(start, []byte("\n"))
		start = bytes.TrimLeft(start, " \t\r\n")
	}
	if rest, isArray := bytes.CutPrefix(start, []byte("[")); isArray {
		if start = bytes.TrimLeft(rest, " \t\r\n"); len(start) == 0 || bytes.ContainsAny(start[:1], `[]"`) {
			return JSON
		}
	}
	if bytes.HasPrefix(start, []byte("{")) {
		return JSON
	}
	return CSV
}
