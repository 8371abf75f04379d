// Command train makes model bundles for edged, off the device, and scores them.
package main

import (
	"os"

	"edged/internal/cli"
)

func main() {
	var commands struct {
		Fit       fitCommand       `cmd:"" help:"Train both models on lives that ended in failure, and write a bundle."`
		Adapt     adaptCommand     `cmd:"" help:"Adapt a bundle to a gateway's history, which needs no labels."`
		Eval      evalCommand      `cmd:"" help:"Score a bundle on recordings or exports, and write a report."`
		Reproduce reproduceCommand `cmd:"" help:"Run the experiments of both papers, and print our figures beside theirs."`
		Version   cli.Version      `cmd:"" help:"Print the version."`
	}
	os.Exit(cli.Main("train", "Trains and scores the models that edged runs.", &commands))
}
