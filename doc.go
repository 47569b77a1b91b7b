// Package inlay converts, inspects and reshapes Parquet files, in flat memory and without altering a value.
//
// # Verbs
//
// Each verb takes a context, a [Source], perhaps a [Dest], and an options struct whose zero
// value gives the defaults. It returns a result that can be serialised as JSON, and never prints.
// An output file appears whole or not at all.
//
//   - To look: [Info], [Schema], [Count], [Rows], [Describe], [Inspect], [Diff], [Check].
//   - To reshape: [Convert], [Merge], [Split], [Append], [Alter], [Compact], [Repair].
//   - To spread a job over a cluster: [PlanConvert], [PlanCompact], [RunTask], [FinishPlan].
//
// Their options share [ReadOptions], [WriteOptions], [DatasetOptions] and [Resources].
//
// # Rows in a program
//
// [NewReader], [NewWriter] and [NewAppender] take rows as Go structs. [Batches], [NewBatchWriter]
// and [NewBatchAppender] take them column by column, for tables whose columns are known only at run time.
//
// This package links no cgo, Arrow or cloud SDK. Import package arrowio for Arrow, and s3 for s3:// URLs.
package inlay
