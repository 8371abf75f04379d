// Command edged watches bearings and publishes their health over MQTT.
package main

import (
	"os"

	"edged/internal/cli"
)

// configFlag is shared by the commands that need the daemon's config.
type configFlag struct {
	Config string `type:"path" default:"/etc/edged/edged.toml" placeholder:"FILE" help:"TOML config (default: ${default})."`
}

func main() {
	var commands struct {
		Run     runCommand     `cmd:"" help:"Run the daemon."`
		Relay   relayCommand   `cmd:"" help:"Drive the relay outputs for the daemon."`
		Replay  replayCommand  `cmd:"" help:"Run a recording through the monitor, and print one JSON reading a line."`
		Analyze analyzeCommand `cmd:"" help:"Look for damage in one recording, with no baseline."`
		Status  statusCommand  `cmd:"" help:"Show the running daemon's bearings and broker."`
		Fleet   fleetCommand   `cmd:"" help:"List every gateway's bearings from a broker, the worst first."`
		Check   checkCommand   `cmd:"" help:"Check the config, store, models, converter, sensors and broker."`
		Ack     ackCommand     `cmd:"" help:"Acknowledge a bearing's alarm."`
		Reset   resetCommand   `cmd:"" help:"Say that a bearing was replaced or a sensor remounted, or undo that."`
		Capture captureCommand `cmd:"" help:"Save a bearing's newest raw waveform as a WAV."`
		Export  exportCommand  `cmd:"" help:"Write the gateway's history to a file, for train."`
		Backup  backupCommand  `cmd:"" help:"Copy the gateway's whole store to a file."`
		Restore restoreCommand `cmd:"" help:"Make a backup this gateway's store."`
		Reload  reloadCommand  `cmd:"" help:"Have the running daemon take the model bundle that its config names."`
		Version cli.Version    `cmd:"" help:"Print the version."`
	}
	os.Exit(cli.Main("edged", "Watches bearings and publishes their health and remaining life over MQTT.", &commands))
}
