package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// completeColumns makes the shell offer the columns of the first source for these flags.
func completeColumns(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, columnCompletions))
	}
}

func columnCompletions(cmd *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) == 0 || args[0] == "-" {
		return nil, directive
	}
	schema, err := inlay.Schema(cmd.Context(), inlay.Files(args[0]), inlay.SchemaOptions{Guess: true})
	if err != nil {
		return nil, directive
	}
	before := typed[:strings.LastIndex(typed, ",")+1]
	chosen := strings.Split(before, ",")
	for _, c := range schema.Columns {
		if name := escape(c.Name); strings.HasPrefix(before+name, typed) && !slices.Contains(chosen, name) {
			choices = append(choices, before+name)
		}
	}
	return choices, directive
}
