package inlay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/inlay/inlay"
)

const fares = "city,fare\nOslo,12.5\nLima,3\nPune,\n"

// must ends the example if a call failed.
func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

// show prints a table as CSV.
func show(src inlay.Source) {
	must(inlay.Convert(context.Background(), src, inlay.ToWriter(os.Stdout), inlay.ConvertOptions{}))
}

// exampleDir returns a new directory, and the function that removes it.
func exampleDir() (dir string, remove func()) {
	dir = must(os.MkdirTemp("", "inlay"))
	return dir, func() { os.RemoveAll(dir) }
}

func ExampleConvert() {
	dir, remove := exampleDir()
	defer remove()

	ctx, csvPath, parquetPath := context.Background(), filepath.Join(dir, "fares.csv"), filepath.Join(dir, "fares.parquet")
	if err := os.WriteFile(csvPath, []byte(fares), 0o600); err != nil {
		log.Fatal(err)
	}
	result, err := inlay.Convert(ctx, inlay.Files(csvPath), inlay.ToFile(parquetPath), inlay.ConvertOptions{
		Read:  inlay.ReadOptions{Where: "fare is not null"},
		Write: inlay.WriteOptions{Compression: "snappy"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.NumRows)
	// Output: 2
}

func ExampleConcat() {
	show(inlay.Concat(csvRows("id\n1\n"), csvRows("id,city\n2,Lima\n")))
	// Output:
	// id,city
	// 1,
	// 2,Lima
}

func ExampleMerge() {
	path, remove := exampleFile(fares)
	defer remove()

	dst := inlay.ToFile(filepath.Join(filepath.Dir(path), "twice.parquet"))
	fmt.Println(must(inlay.Merge(context.Background(), inlay.Files(path, path), dst, inlay.MergeOptions{})).NumRows)
	// Output: 6
}

func ExampleSplit() {
	path, remove := exampleFile(fares)
	defer remove()

	for _, part := range must(inlay.Split(context.Background(), inlay.Files(path), inlay.SplitOptions{Rows: 2})).Outputs {
		fmt.Println(filepath.Base(part.Path), part.NumRows)
	}
	// Output:
	// t.part0000.parquet 2
	// t.part0001.parquet 1
}

func ExampleCount() {
	options := inlay.CountOptions{Read: inlay.ReadOptions{Where: "fare < 10"}}
	fmt.Println(must(inlay.Count(context.Background(), csvRows(fares), options)).NumRows)
	// Output: 1
}

func ExampleInfo() {
	path, remove := exampleFile(fares)
	defer remove()

	info := must(inlay.Info(context.Background(), inlay.Files(path), inlay.InfoOptions{}))
	fmt.Println(info.Format, info.NumRows, info.NumColumns, info.NumRowGroups)
	// Output: parquet 3 2 1
}

func ExampleSchema() {
	schema := must(inlay.Schema(context.Background(), csvRows(fares), inlay.SchemaOptions{}))
	fmt.Println(schema.Columns)
	fmt.Println(must(schema.Format("go", "Fare")))
	// Output:
	// [{city string true} {fare double true}]
	// type Fare struct {
	// 	City *string  `parquet:"city"`
	// 	Fare *float64 `parquet:"fare"`
	// }
}

func ExampleRows() {
	for page, err := range inlay.Rows(context.Background(), csvRows(fares), inlay.RowsOptions{Read: inlay.ReadOptions{Limit: new(int64(1))}}) {
		for _, row := range must(page, err).Rows {
			fmt.Println(*row[0], *row[1])
		}
	}
	// Output: Oslo 12.5
}

func ExampleDescribe() {
	fare := must(inlay.Describe(context.Background(), csvRows(fares), inlay.DescribeOptions{})).Columns[1]
	fmt.Println(fare.Name, fare.Min.Text, fare.Max.Text, fare.NullCount)
	// Output: fare 3.0 12.5 1
}

func ExampleDiff() {
	result := must(inlay.Diff(context.Background(), csvRows("id\n1\n"), csvRows("id\n1.5\n"), inlay.DiffOptions{}))
	fmt.Println(result.Identical, result.ColumnsChanged)
	// Output: false [{id int64 double}]
}

func ExampleInspect() {
	path, remove := exampleFile(fares)
	defer remove()

	layout := must(inlay.Inspect(context.Background(), inlay.Files(path), inlay.InspectOptions{}))
	fmt.Println(layout.NumRowGroups, len(layout.RowGroups[0].Columns))
	// Output: 1 2
}

func ExampleCheck() {
	path, remove := exampleFile(fares)
	defer remove()

	fmt.Println(must(inlay.Check(context.Background(), inlay.Files(path), inlay.CheckOptions{})).OK)
	// Output: true
}

func ExamplePlanConvert() {
	path, remove := exampleFile(fares)
	defer remove()

	ctx, dataset := context.Background(), filepath.Join(filepath.Dir(path), "dataset")
	plan := must(inlay.PlanConvert(ctx, inlay.Files(path), dataset, inlay.PlanOptions{}))
	for _, task := range plan.Tasks {
		fmt.Println(must(inlay.RunTask(ctx, plan, task.ID, inlay.Resources{})).NumRows)
	}
	fmt.Println(inlay.FinishPlan(ctx, plan))
	// Output:
	// 3
	// <nil>
}

func ExamplePlanCompact() {
	dir, remove := exampleDir()
	defer remove()

	ctx := context.Background()
	for _, name := range []string{"a.parquet", "b.parquet"} {
		must(inlay.Convert(ctx, csvRows(fares), inlay.ToFile(filepath.Join(dir, name)), inlay.ConvertOptions{}))
	}
	plan := must(inlay.PlanCompact(ctx, dir, inlay.PlanOptions{}))
	for _, task := range plan.Tasks {
		must(inlay.RunTask(ctx, plan, task.ID, inlay.Resources{}))
	}
	fmt.Println(len(must(inlay.Info(ctx, inlay.Files(dir), inlay.InfoOptions{})).Files))
	// Output: 1
}

func ExampleSchemaResult_Format() {
	var saved inlay.SchemaResult
	if err := json.Unmarshal([]byte(`{"columns": [{"name": "id", "type": "int64"}]}`), &saved); err != nil {
		log.Fatal(err)
	}
	fmt.Print(must(saved.Format("hive", "ids")))
	// Output:
	// CREATE TABLE `ids` (
	//   `id` BIGINT
	// )
	// STORED AS PARQUET;
}
