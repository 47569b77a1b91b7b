// Package inlay converts, inspects, reshapes and queries Parquet files, in flat memory
// and without altering a value.
//
// Each verb takes a context, a [Source], perhaps a [Dest], and an options struct whose zero
// value gives the defaults. It returns a result that can be serialised as JSON, and never prints.
// An output file appears whole or not at all.
//
// This package links no cgo, Arrow or cloud SDK. Import package arrowio for Arrow, and s3 for s3:// URLs.
package inlay
