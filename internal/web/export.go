package web

import (
	"crypto/rand"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/errs"
)

// exportRequest has a query, or else a view.
type exportRequest struct {
	viewRequest
	queryRequest
	Name        string `json:"name"`
	Format      string `json:"format"`
	Compression string `json:"compression"`
}

// download is a finished file that waits to be fetched, once.
type download struct {
	URL       string `json:"url"`
	Name      string `json:"name"`
	SizeBytes int64  `json:"size_bytes"`
	NumRows   int64  `json:"num_rows"`
	path      string
}

func (s *Server) export(j job, request exportRequest) (*download, error) {
	d := &download{URL: "download/" + rand.Text(), Name: request.Name + "." + request.Format, path: s.options.Workspace.NewPath("")}
	result, err := s.write(j, request, inlay.ToFile(d.path))
	if err != nil {
		return nil, err
	}
	if result == nil {
		return nil, errs.Usagef("the query gives no rows to export")
	}
	info, err := os.Stat(d.path)
	if err != nil {
		return nil, err
	}
	d.SizeBytes, d.NumRows = info.Size(), result.NumRows
	s.downloads.Store(d.URL, d)
	return d, nil
}

func (s *Server) write(j job, request exportRequest, dst inlay.Dest) (*inlay.ConvertResult, error) {
	options := inlay.ConvertOptions{
		Read:      inlay.ReadOptions{Columns: request.Columns},
		Write:     inlay.WriteOptions{Format: request.Format, Compression: request.Compression},
		Resources: j.resources,
	}
	if request.Query != "" {
		return s.runQuery(j, request.Query, dst, options)
	}
	st, err := s.store(j, request.View)
	if err != nil {
		return nil, err
	}
	return inlay.Convert(j, st.source(), dst, options)
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	waiting, ok := s.downloads.LoadAndDelete(strings.TrimPrefix(r.URL.Path, "/"))
	if !ok {
		http.Error(w, "This download has been fetched already; export it again.", http.StatusNotFound)
		return
	}
	d := waiting.(*download)
	defer os.Remove(d.path)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.Name}))
	http.ServeFile(w, r, d.path)
}
