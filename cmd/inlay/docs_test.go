package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/sql"
	"github.com/inlay/inlay/internal/testenv/s3test"
)

var update = flag.Bool("update", false, "write what the manual's transcripts print into their pages")

// eachPage runs a subtest for every page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, path := range append(pages, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, read(t, path)) })
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocksOf(language string) *regexp.Regexp {
	return regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
}

// TestTranscriptsInTheManual runs each page's console blocks, in order, beside a copy of examples/.
func TestTranscriptsInTheManual(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	eachPage(t, func(t *testing.T, path, text string) {
		s := session{T: t, dir: t.TempDir()}
		if err := os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS("../../examples")); err != nil {
			t.Fatal(err)
		}
		printed := blocksOf("console").ReplaceAllStringFunc(text, s.replay)
		if *update && printed != text {
			if err := os.WriteFile(path, []byte(printed), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// session is the shell of one page. testscript has put this test binary on the PATH as inlay.
type session struct {
	*testing.T
	dir  string
	lake string // what s3://lake stands for
}

// replay returns a block with the output that its commands give.
func (s *session) replay(block string) string {
	steps := regexp.MustCompile(`(?m)^\$ `).Split(strings.TrimSuffix(block, "```"), -1)
	for i := 1; i < len(steps); i++ {
		line, want, _ := strings.Cut(steps[i], "\n")
		got := s.run(line, want)
		if got != want && !*update {
			s.Errorf("$ %s\n%s\nthe page shows this, which -update replaces:\n%s", line, got, want)
		}
		steps[i] = line + "\n" + got
	}
	return strings.Join(steps, "$ ") + "```"
}

func (s *session) run(line, shown string) string {
	// A page brings in a file by showing it with cat.
	if words := strings.Fields(line); len(words) == 2 && words[0] == "cat" {
		path := filepath.Join(s.dir, words[1])
		if _, err := os.Stat(path); err != nil && os.WriteFile(path, []byte(shown), 0o600) != nil {
			s.Fatalf("cannot write %s", path)
		}
	}
	if err := sql.Available(); err != nil && strings.Contains(line, "inlay sql") {
		s.Skip(err)
	}
	const lake = "s3://lake"
	if strings.Contains(line, lake) && s.lake == "" {
		s.lake = s3test.New(s.T).URL
	}
	cmd := exec.Command("sh", "-c", strings.ReplaceAll(line, lake, s.lake))
	cmd.Dir = s.dir
	out, _ := cmd.CombinedOutput()
	if s.lake == "" {
		return string(out)
	}
	return strings.ReplaceAll(string(out), s.lake, lake)
}

// TestGoInTheManual checks that each Go block is cut from the examples, which run as tests.
func TestGoInTheManual(t *testing.T) {
	unindent := func(code string) string { return strings.ReplaceAll(code, "\t", "") }
	examples := unindent(read(t, "../../example_library_test.go") + read(t, "../../example_verbs_test.go"))
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range blocksOf("go").FindAllStringSubmatch(text, -1) {
			for passage := range strings.SplitSeq(block[1], "\n\n") {
				if !strings.Contains(examples, unindent(passage)) {
					t.Errorf("no example has:\n%s", passage)
				}
			}
		}
	})
}

func TestLinksInTheManual(t *testing.T) {
	code, links := regexp.MustCompile("(?s)```.*?```|`[^`]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := text
			if link[1] != "" {
				target = read(t, filepath.Join(filepath.Dir(path), link[1]))
			}
			heading := `(?im)^#+ \W*` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", `\W*`) + `\W*$`
			if link[2] != "" && !regexp.MustCompile(heading).MatchString(target) {
				t.Errorf("no heading for the link %s", link[0])
			}
		}
	})
}
