// Package waveform keeps raw vibration as WAV files in a bounded space: at the
// baseline, at each change of stage, daily and on request.
package waveform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"edged/health"
	"edged/internal/naming"
)

// Folder is in the state folder, and has a folder for each bearing.
const Folder = "waveforms"

// The reasons for a capture.
const (
	Baseline  = "baseline"
	Stage     = "stage"
	Daily     = "daily"
	Requested = "requested"
)

// Capture is one file. Its name holds all of this but its size.
type Capture struct {
	Bearing string `json:"bearing"`
	// File is the last element of Path.
	File   string `json:"file"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Life, Seq and Stage are those of the newest reading at its end.
	Life  int    `json:"life"`
	Seq   int64  `json:"seq"`
	Stage string `json:"stage"`
	// Time is its end, to the second.
	Time  time.Time `json:"time"`
	Bytes int64     `json:"bytes"`

	// number orders a bearing's captures, as the clock may step and Seq start again.
	number int64
	// mount is the running time at the last remount, in seconds.
	mount int64
}

func (c Capture) isAlarm() bool {
	return c.Stage == health.Degrading.String() || c.Stage == health.Critical.String()
}

const timeLayout = "20060102T150405Z"

var fileName = regexp.MustCompile(`^(\d{6,18})_(\d{8}T\d{6}Z)_(baseline|stage|daily|requested)_([a-z]+)` +
	`_life(\d{1,9})(?:_mount(\d{1,18}))?_seq(\d{1,18})\.wav$`)

func (c Capture) name() string {
	mount := ""
	if c.mount > 0 {
		mount = fmt.Sprint("_mount", c.mount)
	}
	return fmt.Sprintf("%06d_%s_%s_%s_life%d%s_seq%d.wav",
		c.number, c.Time.UTC().Format(timeLayout), c.Reason, c.Stage, c.Life, mount, c.Seq)
}

func parseName(name string) (c Capture, ok bool) {
	m := fileName.FindStringSubmatch(name)
	if m == nil {
		return c, false
	}
	whole := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // they fit, and none are 0
		return n
	}
	end, err := time.Parse(timeLayout, m[2])
	return Capture{File: name, number: whole(m[1]), Time: end, Reason: m[3], Stage: m[4], Life: int(whole(m[5])),
		mount: whole(m[6]), Seq: whole(m[7])}, err == nil
}

// List returns a bearing's captures, oldest first. Any of them may be evicted at any time.
func List(stateDir, bearing string) (captures []Capture, err error) {
	if naming.Check(bearing) != nil {
		return nil, fmt.Errorf("%q is no bearing's name", bearing)
	}
	dir := filepath.Join(stateDir, Folder, bearing)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		c, ok := parseName(entry.Name())
		if info, gone := entry.Info(); ok && gone == nil && info.Mode().IsRegular() {
			c.Bearing, c.Path, c.Bytes = bearing, filepath.Join(dir, c.File), info.Size()
			captures = append(captures, c)
		}
	}
	slices.SortFunc(captures, func(a, b Capture) int { return cmp.Compare(a.number, b.number) })
	return captures, err
}

// BaselineOf returns a life's newest baseline among one bearing's captures.
func BaselineOf(captures []Capture, life int) (_ Capture, found bool) {
	for _, c := range slices.Backward(captures) {
		if c.Reason == Baseline && c.Life == life {
			return c, true
		}
	}
	return Capture{}, false
}
