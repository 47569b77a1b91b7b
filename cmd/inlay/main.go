// Command inlay converts, inspects, reshapes and queries Parquet files.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	_ "github.com/inlay/inlay/arrowio" // the Arrow format
	"github.com/inlay/inlay/internal/cli"
	_ "github.com/inlay/inlay/s3" // s3:// URLs
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a later one ends the process at once.
	// One that follows closely is the same request: timeout(1) signals its child and then its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
