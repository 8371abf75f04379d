package main

import (
	"bufio"
	"encoding/json"
	"io"

	"edged/internal/csvtable"
	"edged/internal/monitor"
)

// outputBytes wakes whatever reads the output for some 30 readings, and not for each.
const outputBytes = 32 << 10

// printer writes a replay's readings, a snapshot at a time.
type printer interface {
	print([]monitor.Reading) error
	Flush() error
}

func newPrinter(out io.Writer, asCSV bool) printer {
	if asCSV {
		return &csvPrinter{out: out}
	}
	return jsonPrinter{bufio.NewWriterSize(out, outputBytes)}
}

type jsonPrinter struct{ *bufio.Writer }

func (p jsonPrinter) print(readings []monitor.Reading) error {
	lines := json.NewEncoder(p)
	for _, r := range readings {
		if err := lines.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

// csvPrinter takes its columns from the first snapshot, which has every key of every bearing's channels.
type csvPrinter struct {
	out   io.Writer
	table *csvtable.Table
}

func (p *csvPrinter) print(readings []monitor.Reading) (err error) {
	objects := make([][]byte, len(readings))
	for i, r := range readings {
		objects[i], err = json.Marshal(r)
		if err != nil {
			return err
		}
	}
	if p.table == nil {
		p.table, err = csvtable.New(p.out, objects...)
		if err != nil {
			return err
		}
	}
	for _, object := range objects {
		if err := p.table.Write(object); err != nil {
			return err
		}
	}
	return nil
}

func (p *csvPrinter) Flush() error {
	if p.table == nil {
		return nil
	}
	return p.table.Flush()
}
