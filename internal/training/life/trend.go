package life

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"edged/acquire"
	"edged/health"
	"edged/internal/monitor"
	"edged/internal/recording"
)

// The columns of a trend table. The kurtosis may be missing.
const hoursColumn, rmsColumn, kurtosisColumn = "running_hours", "rms_g", "kurtosis"

const (
	gaussianKurtosis = 3
	// mostTrendHours is a century, and fits a time.Duration.
	mostTrendHours = 876_600
)

type trendRow struct{ hours, rms, kurtosis float64 }

// trendTables returns those that a path names: itself, or the CSV files below it if each is one.
func trendTables(path string) (tables []string) {
	err := filepath.WalkDir(path, func(file string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() || file != path && !strings.EqualFold(filepath.Ext(file), ".csv") {
			return err
		}
		if !isTrendTable(file) {
			return errors.ErrUnsupported
		}
		tables = append(tables, file)
		return nil
	})
	if err != nil {
		return nil
	}
	return tables
}

func isTrendTable(path string) bool {
	if !isFile(path) {
		return false
	}
	table, err := recording.OpenNamed(path, hoursColumn)
	if err != nil {
		return false
	}
	table.Close()
	return true
}

func readTrendRows(path string) (rows []trendRow, err error) {
	table, err := recording.OpenNamed(path, hoursColumn)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	if !slices.Contains(table.Names, rmsColumn) {
		return nil, fmt.Errorf("%s: a trend table needs the columns %s and %s, and this has %q",
			path, hoursColumn, rmsColumn, table.Names)
	}
	err = table.EachRow(func(cells []string) error {
		row, err := parseTrendRow(table.Names, cells)
		switch {
		case err != nil:
			return err
		case len(rows) > 0 && row.hours < rows[len(rows)-1].hours:
			return fmt.Errorf("%s falls to %g: give each life a file of its own", hoursColumn, row.hours)
		case row.rms > 0:
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

// parseTrendRow takes an empty cell for a level that was not measured.
func parseTrendRow(header, cells []string) (trendRow, error) {
	row := trendRow{kurtosis: gaussianKurtosis}
	fields := map[string]*float64{hoursColumn: &row.hours, rmsColumn: &row.rms, kurtosisColumn: &row.kurtosis}
	for i, name := range header {
		field, cell := fields[name], cells[i]
		if field == nil || cell == "" && name != hoursColumn {
			continue
		}
		value, err := recording.ParseNumber(cell)
		if err != nil || !(value >= 0 && value <= mostTrendHours) {
			return row, fmt.Errorf("%s is %q, and must be a number from 0 to %d", name, cell, mostTrendHours)
		}
		*field = value
	}
	return row, nil
}

// readTrend gives each row to the gateway's monitor as a snapshot of white noise with that
// level and kurtosis. The verdict then says when damage began, as it would for a recording.
func readTrend(path string) (*Life, error) {
	const bins, nyquistHz = 64, 1000
	rows, err := readTrendRows(path)
	if err != nil {
		return nil, err
	}
	name := trendName(path)
	l := &Life{Name: name, Rig: rigOf(name), Failed: true, Trend: true, Recorded: true}
	if len(rows) > 0 {
		l.Marks = []string{fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, rows[:min(len(rows), minObservations)])))}
	}
	// Its hours are running hours, however quiet the bearing is.
	bearing := monitor.NewBearing(monitor.Identity{}, monitor.Settings{
		Bearing:       acquire.Bearing{Channels: []int{1}},
		StoppedBelowG: math.SmallestNonzeroFloat64,
	}, nil)
	for _, row := range rows {
		span := time.Duration(row.hours*float64(time.Hour)) - bearing.State.Age
		if span <= 0 {
			continue
		}
		psd := slices.Repeat([]float64{row.rms * row.rms / nyquistHz}, bins)
		channel := health.Channel{Number: 1, PSD: psd, RMS: row.rms, QuietestRMS: row.rms, Kurtosis: row.kurtosis}
		out := bearing.Assess(&monitor.Features{
			Channels: []health.Channel{channel}, Coverage: 1, Span: span, BinHz: float64(nyquistHz) / bins,
		})
		l.add(out.Reading, out.Observation, nil)
	}
	return l, l.checkLength()
}

func trendName(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}
