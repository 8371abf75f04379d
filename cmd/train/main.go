// Command train makes model bundles for edged, off the device.
package main

import (
	"os"

	"edged/internal/cli"
)

func main() {
	var commands struct {
		Fit     fitCommand  `cmd:"" help:"Train HIWSAN on run-to-failure recordings and write a model bundle."`
		Version cli.Version `cmd:"" help:"Print the version."`
	}
	os.Exit(cli.Main("train", "Trains the models that edged runs.", &commands))
}
