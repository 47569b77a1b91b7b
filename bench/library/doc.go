// Package library times inlay's Go API beside parquet-go for structs and arrow-go for Arrow records.
//
//	go test ./bench/library -bench .
//	GOMAXPROCS=1 go test ./bench/library -bench .
//
// Each library writes zstd to memory with its default encodings. All read the same file, which
// inlay wrote, in slices of 1,024 structs or in records.
package library
