package life

import (
	"bufio"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"edged/acquire"
	"edged/health"
	"edged/internal/monitor"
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
	const longestHeader = 4096
	_, header, err := openTable(strings.NewReader(headOf(path, longestHeader)))
	return err == nil && slices.Contains(header, hoursColumn)
}

// openTable reads the names of the columns, as a spreadsheet may have written them.
func openTable(text io.Reader) (*csv.Reader, []string, error) {
	buffered := bufio.NewReader(text)
	start, _ := buffered.Peek(buffered.Size()) // a short file gives less
	firstLine, _, _ := strings.Cut(string(start), "\n")
	if byteOrderMark := "\uFEFF"; strings.HasPrefix(firstLine, byteOrderMark) {
		_, _ = buffered.Discard(len(byteOrderMark)) // it is in the buffer
	}
	table := csv.NewReader(buffered)
	if at := strings.IndexAny(firstLine, ",;\t"); at >= 0 {
		table.Comma = rune(firstLine[at])
	}
	header, err := table.Read()
	for i, name := range header {
		header[i] = strings.ToLower(strings.TrimSpace(name))
	}
	return table, header, err
}

func readTrendRows(text io.Reader) (rows []trendRow, err error) {
	table, header, err := openTable(text)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(header, rmsColumn) {
		return nil, fmt.Errorf("a trend table needs the columns %s and %s, and this has %q",
			hoursColumn, rmsColumn, header)
	}
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		row, err := parseTrendRow(header, cells)
		if err == nil && len(rows) > 0 && row.hours < rows[len(rows)-1].hours {
			err = fmt.Errorf("%s falls to %g: give each life a file of its own", hoursColumn, row.hours)
		}
		if err != nil {
			line, _ := table.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		if row.rms > 0 {
			rows = append(rows, row)
		}
	}
}

// parseTrendRow takes an empty cell for a level that was not measured.
func parseTrendRow(header, cells []string) (trendRow, error) {
	row := trendRow{kurtosis: gaussianKurtosis}
	fields := map[string]*float64{hoursColumn: &row.hours, rmsColumn: &row.rms, kurtosisColumn: &row.kurtosis}
	for i, name := range header {
		field, cell := fields[name], strings.TrimSpace(cells[i])
		if field == nil || cell == "" && name != hoursColumn {
			continue
		}
		value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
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
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := readTrendRows(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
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
