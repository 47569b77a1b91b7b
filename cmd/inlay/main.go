// Command inlay converts, inspects, reshapes and queries Parquet files.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/inlay/inlay/arrowio" // the Arrow format
	"github.com/inlay/inlay/internal/cli"
	_ "github.com/inlay/inlay/s3" // s3:// URLs
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
