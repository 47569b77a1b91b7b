package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/workspace"
)

// client is a running server, and the page's side of it.
type client struct {
	*Server
	t    *testing.T
	temp string // the parent of the workspace
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, options Options) *client {
	t.Helper()
	c := &client{t: t, temp: t.TempDir()}
	t.Setenv("TMPDIR", c.temp)
	var err error
	options.Workspace, err = workspace.New()
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	c.Server, err = Listen(ctx, options)
	must(t, err)
	served := make(chan error)
	go func() { served <- c.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		must(t, <-served)
		must(t, options.Workspace.Close())
		if left, _ := os.ReadDir(c.temp); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return c
}

func (c *client) request(method, address, body string, change func(*http.Request)) (int, http.Header, string) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, address, strings.NewReader(body))
	must(c.t, err)
	if change != nil {
		change(request)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(c.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(c.t, err)
	return response.StatusCode, response.Header, string(text)
}

type object = map[string]any

// post returns the last line of an answer, as the JSON of its result or as its error.
func (c *client) post(route, body string) (result json.RawMessage, failure string) {
	c.t.Helper()
	_, _, text := c.request("POST", c.URL()+"api/"+route, body, nil)
	text = strings.TrimSpace(text)
	var last struct {
		Result json.RawMessage
		Error  string
	}
	must(c.t, json.Unmarshal([]byte(text[strings.LastIndex(text, "\n")+1:]), &last))
	return last.Result, last.Error
}

func (c *client) try(route string, request object) (result json.RawMessage, failure string) {
	c.t.Helper()
	body, err := json.Marshal(request)
	must(c.t, err)
	return c.post(route, string(body))
}

func ask[Answer any](c *client, route string, request object) (answer Answer) {
	c.t.Helper()
	result, failure := c.try(route, request)
	if failure != "" {
		c.t.Fatalf("%s: %s", route, failure)
	}
	must(c.t, json.Unmarshal(result, &answer))
	return answer
}

func (c *client) firstSource() string { return ask[sourcesAnswer](c, "sources", nil).Sources[0].ID }

func TestListensOnLoopbackOnly(t *testing.T) {
	if address := serve(t, Options{}).listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		t.Errorf("listening on %v", address)
	}
}

func TestGate(t *testing.T) {
	c := serve(t, Options{})
	root := strings.TrimSuffix(c.URL(), c.gate.token+"/")
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	origin := func(name string) func(*http.Request) { return func(r *http.Request) { r.Header.Set("Origin", name) } }
	for _, test := range []struct {
		name, base string
		change     func(*http.Request)
		want       int
	}{
		{"the printed address", c.URL(), nil, 200},
		{"its own origin", c.URL(), origin(strings.TrimSuffix(root, "/")), 200},
		{"localhost", c.URL(), host("localhost" + c.gate.port), 200},
		{"no token", root, nil, 403},
		{"part of the token", root + c.gate.token[:10] + "/", nil, 403},
		{"more than the token", root + c.gate.token + "A/", nil, 403},
		{"another server's token", root + newGate(1, nil).token + "/", nil, 403},
		{"another host", c.URL(), host("site.invalid" + c.gate.port), 403},
		{"a host that starts alike", c.URL(), host("localhost.site.invalid" + c.gate.port), 403},
		{"another origin", c.URL(), origin("http://site.invalid"), 403},
		{"another port's origin", c.URL(), origin("http://127.0.0.1:1"), 403},
		{"an opaque origin", c.URL(), origin("null"), 403},
	} {
		for path, method := range map[string]string{"": "GET", "main.js": "GET", "api/sources": "POST", "api/upload?name=a.csv": "POST"} {
			status, header, body := c.request(method, test.base+path, "{}", test.change)
			if status != test.want || strings.Contains(body, c.gate.token) {
				t.Errorf("%s: %s /%s gave %d, want %d", test.name, method, path, status, test.want)
			}
			policy := header.Get("Content-Security-Policy")
			if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") || header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s: %s /%s has the headers %v", test.name, method, path, header)
			}
		}
	}
}

func TestLaunchAddressWorksOnce(t *testing.T) {
	c := serve(t, Options{})
	if _, header, _ := c.request("GET", c.LaunchURL(), "", nil); header.Get("Location") != "/"+c.gate.token+"/" {
		t.Errorf("it leads to %q", header.Get("Location"))
	}
	if status, _, _ := c.request("GET", c.LaunchURL(), "", nil); status != 403 {
		t.Errorf("a second visit gave %d", status)
	}
}

func TestOnlyOpenSourcesAreRead(t *testing.T) {
	dir := t.TempDir()
	other := write(t, filepath.Join(dir, "other.csv"), "secret\nvalue\n")
	c := serve(t, Options{Paths: []string{write(t, filepath.Join(dir, "open.csv"), "a\n1\n")}})
	for _, route := range []string{"table", "rows", "describe", "files", "layout", "chunk", "check", "export"} {
		request := object{"source": other, "view": object{"source": other}, "limit": 1, "format": "csv"}
		if _, failure := c.try(route, request); !strings.Contains(failure, "no longer open") {
			t.Errorf("%s of a path gave %q", route, failure)
		}
	}
	for _, path := range []string{other, "download/" + other, "download/..%2F..%2F" + url.PathEscape(other), "..%2Fserver.go"} {
		if status, _, _ := c.request("GET", c.URL()+strings.TrimPrefix(path, "/"), "", nil); status == 200 {
			t.Errorf("%s is served", path)
		}
	}
}

func TestDroppedFilesStayInThePrivateFolder(t *testing.T) {
	c := serve(t, Options{})
	for _, name := range []string{"", ".", "..", "../out.csv", "a/b.csv", `..\out.csv`, filepath.Join(c.temp, "out.csv")} {
		if _, failure := c.post("upload?name="+url.QueryEscape(name), "a\n1\n"); !strings.Contains(failure, "not the name of a file") {
			t.Errorf("the name %q gave %q", name, failure)
		}
	}
	result, failure := c.post("upload?name="+url.QueryEscape("[a] b*.csv"), "a\n1\n")
	if failure != "" || bytes.Contains(result, []byte(c.temp)) {
		t.Fatalf("got %s, %q", result, failure)
	}
	if table := ask[tableAnswer](c, "table", object{"view": object{"source": c.firstSource()}}); table.NumRows != 1 {
		t.Errorf("got %+v", table)
	}
	folders, _ := os.ReadDir(c.temp)
	if info, err := folders[0].Info(); err != nil || len(folders) != 1 || info.Mode().Perm() != 0o700 {
		t.Errorf("the temporary folder holds %v", folders)
	}
}
