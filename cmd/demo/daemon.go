package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// routineEntry matches the log but for its errors. The subscriber tells the same story.
var routineEntry = regexp.MustCompile(`^[\d:]{8} (info|notice|WARNING|CRITICAL) `)

// daemon is `edged run`, followed by its log.
type daemon struct {
	*exec.Cmd
	cancel context.CancelFunc
	// ended is closed when the life is over, and exited when the process is.
	ended, exited chan struct{}
	// address is the status page's, and may be read once ended is closed.
	address string
}

func startDaemon(ctx context.Context, config string, wholeLog bool) (*daemon, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	d := &daemon{ended: make(chan struct{}), exited: make(chan struct{})}
	ctx, d.cancel = context.WithCancel(ctx)
	d.Cmd = exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "edged"), "run", "--stay", "--config", config)
	d.Cancel = func() error { return d.Process.Signal(syscall.SIGTERM) }
	log, err := d.StderrPipe()
	if err == nil {
		err = d.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("the daemon: %w", err)
	}
	go d.follow(bufio.NewScanner(log), wholeLog)
	return d, nil
}

func (d *daemon) follow(log *bufio.Scanner, wholeLog bool) {
	defer close(d.exited)
	for log.Scan() {
		if _, address, found := strings.Cut(log.Text(), "The status page is at "); found {
			d.address = address
			fmt.Printf("\n    Watch it in a browser: %s\n\n", address)
			continue
		}
		if wholeLog || !routineEntry.MatchString(log.Text()) {
			fmt.Fprintln(os.Stderr, log.Text())
		}
		if strings.Contains(log.Text(), "The source has ended") {
			close(d.ended)
		}
	}
	_ = d.Wait() // failure tells how
}

// failure may be called once exited is closed.
func (d *daemon) failure() error { return fmt.Errorf("the daemon has ended: %s", d.ProcessState) }

func (d *daemon) stop() {
	d.cancel()
	<-d.exited
}
