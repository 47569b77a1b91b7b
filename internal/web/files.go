package web

import (
	"strings"

	"github.com/inlay/inlay"
)

type sourceRequest struct {
	Source string `json:"source"`
}

type dataFile struct {
	Path      string `json:"path"`
	Partition string `json:"partition"`
	SizeBytes int64  `json:"size_bytes"`
	NumRows   int64  `json:"num_rows"`
}

type filesAnswer struct {
	Files []dataFile `json:"files"`
}

// files lists the files of a Parquet source, and none for any other.
func (s *Server) files(j job, request sourceRequest) (*filesAnswer, error) {
	answer := &filesAnswer{[]dataFile{}}
	from, err := s.sources.find(request.Source)
	if err != nil || !from.survey.Parquet() {
		return answer, err
	}
	info, err := inlay.Info(j, from.table.Source(), inlay.InfoOptions{Resources: j.resources})
	if err != nil {
		return nil, err
	}
	for _, f := range info.Files {
		keys := make([]string, len(f.Partition))
		for i, key := range f.Partition {
			keys[i] = key.String()
		}
		if f.NumRows != nil {
			answer.Files = append(answer.Files, dataFile{f.Path, strings.Join(keys, " / "), f.SizeBytes, *f.NumRows})
		}
	}
	return answer, nil
}
