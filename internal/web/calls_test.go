package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/sql"
)

func parquetOf(t *testing.T, path, csv string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	options := inlay.ConvertOptions{Write: inlay.WriteOptions{RowGroupRows: 2, Overwrite: true}}
	_, err := inlay.Convert(t.Context(), inlay.FromReader("in.csv", strings.NewReader(csv)), inlay.ToFile(path), options)
	must(t, err)
	return path
}

func (c *client) wantRows(request object, want string) {
	c.t.Helper()
	if got, failure := c.try("rows", request); string(got) != `{"rows":`+want+"}" {
		c.t.Errorf("got %s %s, want %s", got, failure, want)
	}
}

func needSQL(t *testing.T) {
	if err := sql.Available(); err != nil {
		t.Skip(err)
	}
}

func TestAViewIsComputedOnceUntilAReload(t *testing.T) {
	path := parquetOf(t, filepath.Join(t.TempDir(), "a.parquet"), "n,a:desc\n1,w\n2,\n3,y\n4,z\n")
	c := serve(t, Options{Paths: []string{path}})
	v := object{"source": c.firstSource(), "where": "n > 1", "sort": []object{{"column": "a:desc"}}}
	c.wantRows(object{"view": v, "limit": 2}, `[["3","y"],["4","z"]]`)
	parquetOf(t, path, "n,a:desc\n9,new\n")
	c.wantRows(object{"view": v, "limit": 2, "offset": 2}, `[["2",null]]`)
	c.firstSource()
	c.wantRows(object{"view": v, "limit": 2}, `[["9","new"]]`)
}

func TestAKeptFooterFollowsItsFile(t *testing.T) {
	path := parquetOf(t, filepath.Join(t.TempDir(), "a.parquet"), "n\n"+strings.Repeat("1\n", 4000))
	c := serve(t, Options{Paths: []string{path}})
	request := object{"view": object{"source": c.firstSource()}, "limit": 1, "offset": 3999}
	c.wantRows(request, `[["1"]]`)
	c.wantRows(request, `[["1"]]`)
	parquetOf(t, path, "n\n"+strings.Repeat("word\n", 4000))
	c.wantRows(request, `[["word"]]`)
}

func TestTheStartOfASortHasTheColumnsAskedFor(t *testing.T) {
	c := serve(t, Options{Paths: []string{parquetOf(t, filepath.Join(t.TempDir(), "a.parquet"), "n,a,b\n2,w,x\n1,y,z\n")}})
	v := object{"source": c.firstSource(), "sort": []object{{"column": "n"}}, "limit": 1}
	c.wantRows(object{"view": v, "columns": []string{"a"}, "limit": 9}, `[["y"]]`)
	c.wantRows(object{"view": v, "columns": []string{"b", "n"}, "limit": 9}, `[["z","1"]]`)
}

func TestOldViewsLeaveTheDisk(t *testing.T) {
	c := serve(t, Options{Paths: []string{parquetOf(t, filepath.Join(t.TempDir(), "a.parquet"), "n\n1\n")}})
	for spaces := range 20 {
		c.wantRows(object{"view": object{"source": c.firstSource(), "where": "n = 1" + strings.Repeat(" ", spaces)}, "limit": 1}, `[["1"]]`)
	}
	if copies, _ := filepath.Glob(filepath.Join(c.temp, "*", "*.parquet")); len(copies) != 6 {
		t.Errorf("%d copies are kept", len(copies))
	}
}

func TestLongValuesAreCutUnlessAskedFor(t *testing.T) {
	long := "a" + strings.Repeat("é", 1000)
	c := serve(t, Options{Paths: []string{write(t, filepath.Join(t.TempDir(), "a.csv"), "text\n"+long+"\n")}})
	v := object{"source": c.firstSource()}
	c.wantRows(object{"view": v, "limit": 1}, `[["`+long[:maxCell-1]+`…"]]`)
	c.wantRows(object{"view": v, "limit": 1, "whole": true}, `[["`+long+`"]]`)
}

func TestLayoutOfADataset(t *testing.T) {
	dir := t.TempDir()
	parquetOf(t, filepath.Join(dir, "k=a", "0.parquet"), "n\n1\n")
	parquetOf(t, filepath.Join(dir, "k=b%2Fc", "0.parquet"), "n\n1\n2\n3\n4\n")
	c := serve(t, Options{Paths: []string{dir}})
	id := c.firstSource()
	files := ask[filesAnswer](c, "files", object{"source": id}).Files
	if len(files) != 2 || files[1].Partition != "k=b/c" || files[1].NumRows != 4 {
		t.Fatalf("files: %+v", files)
	}
	groups := ask[layoutAnswer](c, "layout", object{"source": id, "file": files[1].Path, "where": "n > 2 AND k = 'b/c'"}).RowGroups
	if len(groups) != 2 || !groups[0].Skipped || groups[1].Skipped || *groups[1].Min != "3" {
		t.Fatalf("row groups: %+v", groups)
	}
	chunk := ask[inlay.ChunkLayout](c, "chunk", object{"source": id, "row_group": groups[1].Index, "column": "n"})
	if *chunk.Max != "4" || len(chunk.Pages) == 0 || chunk.CompressedBytes != groups[1].Sizes[0] {
		t.Errorf("chunk: %+v", chunk)
	}
}

func TestADownloadIsWholeAndIsServedOnce(t *testing.T) {
	c := serve(t, Options{Paths: []string{write(t, filepath.Join(t.TempDir(), "a.csv"), "zip\n00501\n")}})
	request := object{"view": object{"source": c.firstSource()}, "format": "jsonl", "name": "a\"\r\nX: b"}
	d := ask[download](c, "export", request)
	_, header, body := c.request("GET", c.URL()+d.URL, "", nil)
	if body != `{"zip":"00501"}`+"\n" || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment;") || header.Get("X") != "" {
		t.Errorf("got %q with %v", body, header)
	}
	if status, _, _ := c.request("GET", c.URL()+d.URL, "", nil); status != 404 {
		t.Errorf("a second fetch gave %d", status)
	}
}

func TestQueriesReachNoOtherFileAndNoServer(t *testing.T) {
	needSQL(t)
	var calls atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer remote.Close()
	dir := t.TempDir()
	open, other := parquetOf(t, filepath.Join(dir, "open.parquet"), "n\n1\n"), parquetOf(t, filepath.Join(dir, "other.parquet"), "n\n2\n")
	c := serve(t, Options{Paths: []string{open}})
	for _, query := range []string{
		"FROM '" + other + "'",
		"FROM read_parquet('" + remote.URL + "/a.parquet')",
		"COPY (FROM open LIMIT 0) TO '" + open + "'",
		"COPY open TO '" + filepath.Join(dir, "new.csv") + "'",
		"INSTALL httpfs FROM '" + remote.URL + "'",
	} {
		for _, route := range []string{"query", "export"} {
			if _, failure := c.try(route, object{"query": query, "format": "csv"}); failure == "" {
				t.Errorf("%s ran %s", route, query)
			}
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 2 || calls.Load() > 0 {
		t.Errorf("the folder holds %v, and the server had %d calls", files, calls.Load())
	}
	c.wantRows(object{"view": ask[queryAnswer](c, "query", object{"query": "FROM open"}).View, "limit": 9}, `[["1"]]`)
}

func TestRunawayQueriesEnd(t *testing.T) {
	needSQL(t)
	c := serve(t, Options{Limit: 64 << 20})
	if _, failure := c.try("query", object{"query": "SELECT list(range) FROM range(1000000000)"}); !strings.Contains(failure, "--memory") {
		t.Errorf("a query past the limit gave %q", failure)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	endless := strings.NewReader(`{"query": "SELECT sum(range) FROM range(1e15::BIGINT)"}`)
	request, err := http.NewRequestWithContext(ctx, "POST", c.URL()+"api/query", endless)
	must(t, err)
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
	}
	// One query runs at a time, so this one starts only if the last has stopped.
	if answer := ask[queryAnswer](c, "query", object{"query": "FROM range(1e15::BIGINT)"}); !answer.Truncated || answer.Table.NumRows != shownRows {
		t.Errorf("an endless result gave %+v", answer.Table)
	}
}

func TestSourcesThatAreReadDifferentlyUnite(t *testing.T) {
	needSQL(t)
	dir := t.TempDir()
	c := serve(t, Options{Paths: []string{
		write(t, filepath.Join(dir, "a.csv"), "n,day\n1,03/04/2024\n"), write(t, filepath.Join(dir, "b.tsv"), "n\tday\n2.5\t03/04/2024\n"),
	}})
	sources := ask[sourcesAnswer](c, "sources", nil).Sources
	for i, format := range []string{"%d/%m/%Y", "%m/%d/%Y"} {
		ask[source](c, "reread", object{"source": sources[i].ID, "reading": object{"date_format": format}})
	}
	result := ask[queryAnswer](c, "query", object{"query": "FROM t"})
	c.wantRows(object{"view": result.View, "limit": 9}, `[["1.0","2024-04-03"],["2.5","2024-03-04"]]`)
}
