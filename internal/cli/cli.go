// Package cli holds what the edged and train commands share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"edged/internal/install"
	"edged/systemd"
)

// Exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Runtime is the flag of every command that runs a model.
type Runtime struct {
	Library string `name:"onnxruntime" type:"path" default:"${library}" placeholder:"FILE" help:"ONNX Runtime library (default: lib/libonnxruntime.so.1 beside the bin folder)."`
}

// Version is the version subcommand.
type Version struct{}

// Run prints the version.
func (Version) Run(k *kong.Context) error {
	_, err := fmt.Println(k.Model.Name, install.Version())
	return err
}

// Main runs the subcommand that the arguments pick, and returns the exit code.
// SIGINT and SIGTERM cancel the subcommand's context.
func Main(name, description string, commands any) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	parser := kong.Must(commands, kong.Name(name), kong.Description(description),
		kong.Vars{"library": install.Library()}, kong.BindTo(ctx, (*context.Context)(nil)))
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v; see `%s --help`\n", name, err, name)
		return exitUsage
	}
	switch err := command.Run(); {
	case err == nil:
		return 0
	case ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))):
		fmt.Fprintf(os.Stderr, "%s: interrupted\n", name)
		return exitInterrupted
	default:
		fmt.Fprintf(os.Stderr, "%s%s: %v\n", systemd.ErrorPrefix(), name, err)
		return exitFailure
	}
}
