package audit_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/inlay/inlay/internal/testenv"
)

func TestUnusedCategoriesInBoundsAreNoDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	testenv.Python(t, `
import sys, pyarrow as pa, pyarrow.parquet as pq
c = pa.array(["x", "y", None, "x", "y", "z"]).dictionary_encode()
pq.write_table(pa.table({"c": c}), sys.argv[1], row_group_size=4)`, path)
	if r := check(t, must(os.ReadFile(path))); !r.OK {
		t.Errorf("%+v", r.Problems)
	}
}
