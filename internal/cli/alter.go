package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newAlterCommand(a *app) *cobra.Command {
	var opts inlay.AlterOptions
	cmd := &cobra.Command{
		Use:     "alter SRC DST",
		GroupID: groupReshape,
		Short:   "Drop, rename, add and cast columns, and set metadata",
		Long: `Write SRC to DST with its columns changed. The other columns are copied without decoding.

All changes apply at once, so they name columns as SRC does. a.b is a member of a struct.
A cast that would change a value is an error.`,
		Example: `  inlay alter users.parquet public.parquet --drop email,phone
  inlay alter trips.parquet new.parquet --rename ts=pickup --cast 'fare:decimal(9,2)'
  inlay alter trips.parquet new.parquet --add city:string=Oslo --meta owner=ops`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Alter(cmd.Context(), a.source(args[0]), a.dest(args[1]), opts)
			if err != nil {
				return err
			}
			return a.summarise(args[1], result, func(w io.Writer) {
				fmt.Fprintf(w, "altered %s -> %s\n", plural(result.NumRows, "row"), a.shown(result.Dest))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.Drop, "drop", nil, "leave out the columns `a,b`")
	flags.Var(pairsFlag(&opts.Rename, "OLD=NEW"), "rename", "rename a column, as `OLD=NEW`")
	flags.Var(castFlag(&opts.Cast), "cast", "change a column's type, as `COL:TYPE`")
	flags.Var(addFlag(&opts.Add), "add", "add a column of NULLs or of one value, as `COL:TYPE[=VALUE]`")
	completeColumns(cmd, "drop", "rename", "cast")
	a.readFlags(cmd, &opts.Read)
	writeFlags(cmd, &opts.Write)
	return cmd
}

// castFlag reads a:int32,b:decimal(9,2).
func castFlag(target *map[string]string) funcFlag {
	*target = map[string]string{}
	return eachItem(':', func(text string) error {
		name, typeName, found := cutColumnType(text)
		if !found {
			return errors.New("expected COL:TYPE")
		}
		(*target)[name] = typeName
		return nil
	})
}

// addFlag reads a:int32,b:string=VALUE. A value may hold anything, so only the last column can have one.
func addFlag(target *[]inlay.NewColumn) funcFlag {
	addColumns := eachItem(':', func(text string) error {
		name, typeName, found := cutColumnType(text)
		if !found {
			return errors.New("expected COL:TYPE or COL:TYPE=VALUE")
		}
		*target = append(*target, inlay.NewColumn{Name: name, Type: typeName})
		return nil
	})
	return func(text string) error {
		columns, value, hasValue := strings.Cut(text, "=")
		err := addColumns(columns)
		if err == nil && hasValue {
			(*target)[len(*target)-1].Value = &value
		}
		return err
	}
}

// cutColumnType splits COL:TYPE. A name may hold a colon, and a struct type does.
func cutColumnType(text string) (name, typeName string, found bool) {
	head := text
	if strings.HasSuffix(strings.TrimSuffix(text, " not null"), ">") {
		head, _, _ = strings.Cut(text, "<")
	}
	colon := strings.LastIndexByte(head, ':')
	if colon <= 0 {
		return "", "", false
	}
	return text[:colon], text[colon+1:], true
}
