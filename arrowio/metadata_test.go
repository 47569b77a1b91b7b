package arrowio_test

import (
	_ "embed"
	"errors"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/arrowio"
	"github.com/inlay/inlay/internal/testenv"
)

//go:embed testdata/metadata.py
var metadataScript string

func TestZonesDurationsAndMetadataAreKept(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, metadataScript, "write", dir)
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, from := range []string{"arrow", "parquet"} {
		for _, to := range []string{"arrow", "parquet"} {
			src := inlay.Files(in("t." + from))
			must(inlay.Convert(t.Context(), src, inlay.ToFile(in(from+"-to."+to)), inlay.ConvertOptions{}))
			must(inlay.Alter(t.Context(), src, inlay.ToFile(in(from+"-altered."+to)), inlay.AlterOptions{
				Drop: []string{"laps"}, Rename: map[string]string{"took": "lasted"}, Cast: map[string]string{"at": "timestamp(ns,utc)"},
			}))
		}
	}
	if got := testenv.Python(t, metadataScript, "compare", dir); got != "done" {
		t.Error(got)
	}

	records := must(arrowio.Read(t.Context(), inlay.Files(in("t.parquet")), inlay.ReadOptions{Columns: []string{"took"}}, inlay.Resources{}))
	defer records.Release()
	if got := records.Schema(); !arrow.TypeEqual(got.Field(0).Type, arrow.FixedWidthTypes.Duration_ms) {
		t.Errorf("records have the %s", got)
	}
	both := inlay.Concat(must(arrowio.FromRecords(t.Context(), "records", records)), inlay.Files(in("seconds.arrow")))
	if _, err := inlay.Convert(t.Context(), both, inlay.ToFile(in("both.parquet")), inlay.ConvertOptions{}); !errors.As(err, new(*inlay.SchemaError)) {
		t.Errorf("durations in two units gave %v", err)
	}
}
