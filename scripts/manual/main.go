// Command manual writes inlay's man pages and shell completions into a directory.
// It is a program of its own so that inlay does not link a Markdown converter.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/inlay/inlay/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Command()
	root.DisableAutoGenTag = true
	root.InitDefaultCompletionCmd()
	if err := errors.Join(
		os.MkdirAll(man, 0o777),
		os.MkdirAll(completions, 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "inlay", Manual: "inlay manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "inlay.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_inlay")),
		root.GenFishCompletionFile(filepath.Join(completions, "inlay.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "inlay.ps1")),
	); err != nil {
		log.Fatal(err)
	}
}
