package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTranscriptsInTheManual runs each page's console blocks, in order, beside a copy of examples/.
// testscript has put this test binary on the PATH as inlay.
func TestTranscriptsInTheManual(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	blocks, prompts := regexp.MustCompile("(?s)```console\n(.*?)```"), regexp.MustCompile(`(?m)^\$ `)
	for _, page := range []string{"README.md", "docs/recipes.md", "docs/describe-and-diff.md"} {
		text, err := os.ReadFile(filepath.Join("../..", page))
		if err != nil {
			t.Fatal(err)
		}
		dir, ran := t.TempDir(), 0
		if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
			for _, step := range prompts.Split(block[1], -1)[1:] {
				line, want, _ := strings.Cut(step, "\n")
				cmd := exec.Command("sh", "-c", line)
				cmd.Dir = dir
				if got, _ := cmd.CombinedOutput(); string(got) != want {
					t.Errorf("%s: $ %s\n%s\nthe page shows:\n%s", page, line, got, want)
				}
				ran++
			}
		}
		if ran == 0 {
			t.Errorf("%s has no transcript", page)
		}
	}
}

func TestLinksInTheManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	links := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range links.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(string(text), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil && os.Getenv("CI") != "" {
				t.Errorf("%s links to %s, which is missing", page, link[1])
			}
		}
	}
}
