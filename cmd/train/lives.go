package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"edged/internal/learn"
	"edged/internal/recording"
)

// lifeReader holds the flags that describe recordings.
type lifeReader struct {
	Rate   float64       `placeholder:"HZ" help:"Sample rate of every recording, for plain tables or resampled data sets."`
	Period time.Duration `placeholder:"10s" help:"Running time that each file stands for."`
}

var pathWithChannels = regexp.MustCompile(`^(.+):(\d{1,4}(?:,\d{1,4})*)$`)

func splitChannels(arg string) (path string, channels []int) {
	m := pathWithChannels.FindStringSubmatch(arg)
	if m == nil {
		return arg, nil
	}
	for digits := range strings.SplitSeq(m[2], ",") {
		channel, _ := strconv.Atoi(digits) // the pattern admits only digits
		channels = append(channels, channel)
	}
	return m[1], channels
}

func (r lifeReader) read(ctx context.Context, args []string, failed bool) ([]*learn.Life, error) {
	var lives []*learn.Life
	for _, arg := range args {
		path, channels := splitChannels(arg)
		dirs, err := recording.Find(path)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			rec, err := recording.Open(dir, recording.Opts{Channels: channels, RateHz: r.Rate, Period: r.Period})
			switch {
			case err != nil:
				return nil, err
			case len(rec.Bearings()) > 1:
				return nil, fmt.Errorf("%s holds %d bearings: pick the columns of one, as in %[1]s:1", dir, len(rec.Bearings()))
			case failed && rec.StopsShort():
				return nil, fmt.Errorf("%s stops before the failure: use its copy in Full_Test_Set, or give it as --unlabelled", dir)
			}
			life, err := learn.ReadLife(ctx, rec.Name(), rec, showProgress("reading "+rec.Name(), rec.Snapshots()))
			if err != nil {
				return nil, err
			}
			lives = append(lives, life)
		}
	}
	return lives, nil
}
