package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"edged/acquire"
)

// manyJumps in the time may be no losses at all.
const manyJumps = 5

// tableDecoder turns a table's rows into samples.
type tableDecoder struct {
	table
	form *tableForm
	warn warner
	time timing
	// pending is true while the row after a gap has not been taken.
	pending bool
	jumps   int
}

func (f *tableForm) newDecoder(warn warner) decoder {
	t := table{columns: len(f.columns), required: f.required, commaIsMark: f.commaIsMark}
	return &tableDecoder{table: t, form: f, warn: warn}
}

func (d *tableDecoder) open(path string) error {
	if err := d.table.open(path); err != nil {
		return err
	}
	d.pending = false
	if d.form.time != nil {
		d.time = *d.form.time
	}
	if err := d.checkHeader(); err != nil {
		d.close()
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// checkHeader refuses a file whose header contradicts the first file's.
func (d *tableDecoder) checkHeader() error {
	if !d.form.plain {
		return nil
	}
	rateHz := sampleRate(d.settings())
	firstHz := sampleRate(d.form.settings)
	if d.form.time == nil && rateHz*firstHz > 0 && agreed([]float64{rateHz, firstHz}) == 0 {
		return fmt.Errorf("its rate is %g Hz, but that of %s is %g Hz", rateHz, d.form.path, firstHz)
	}
	for n, here := range d.form.channelUnits(&d.table) {
		c := d.form.numbered[n]
		first := cmp.Or(d.form.columns[c].unit, units["g"])
		if here.of != unstated && here != first && slices.Contains(d.form.chosen, c) {
			return fmt.Errorf("column %d is in %s, but in %s in %s", c+1, here.name, first.name, d.form.path)
		}
	}
	return nil
}

// expectedFrames goes by the line ends in the middle of the file, where a time has its usual width.
func (d *tableDecoder) expectedFrames() int64 {
	info, err := d.file.Stat()
	if err != nil {
		return 0
	}
	part := make([]byte, readBytes)
	n, _ := d.file.ReadAt(part, info.Size()/2) // an error will be met again in reading
	lines := max(bytes.Count(part[:n], []byte("\n")), bytes.Count(part[:n], []byte("\r")))
	return info.Size() * int64(lines) / int64(max(n, 1))
}

func (d *tableDecoder) start() time.Time { return d.time.calendar.start }

func (d *tableDecoder) read(b *acquire.Block, frames int) error {
	for b.Frames() < frames {
		if d.form.time == nil && d.readPlain(b, frames-b.Frames()) > 0 {
			continue
		}
		if err := d.advance(); err != nil {
			if errors.Is(err, io.EOF) {
				d.noteEnd()
			}
			return err
		}
		for c, column := range d.form.chosen {
			g, err := parseNumber(d.cells[column])
			g *= d.form.gPerUnit[c]
			if err != nil || !isAcceleration(g) {
				return fmt.Errorf("%s: column %d holds %.40q, which is not an acceleration",
					d.where(), column+1, d.cells[column])
			}
			b.Samples[c] = append(b.Samples[c], g)
		}
	}
	return nil
}

// readPlain takes plain rows a column at a time, stops before any bad value, and returns their count.
func (d *tableDecoder) readPlain(b *acquire.Block, most int) int {
	rows, from := d.peekPlain(most), b.Frames()
	count := rows.count
	for c, column := range d.form.chosen {
		b.Samples[c] = slices.Grow(b.Samples[c], count)
		samples := b.Samples[c][from:][:count]
		count = scaleToG(samples[:rows.parse(samples, column)], d.form.gPerUnit[c])
	}
	for c := range b.Samples {
		b.Samples[c] = b.Samples[c][:from+count]
	}
	d.skipPlain(rows, count)
	return count
}

func (d *tableDecoder) noteEnd() {
	if d.footer > 0 {
		d.warn("%s: the text from line %d on is taken for a footer", d.file.Name(), d.footer)
	} else if d.unended {
		d.warn("%s: it has no line end, so the file may be cut off, and its last value wrong", d.where())
	}
}

// advance moves to the next row that has not been taken.
func (d *tableDecoder) advance() error {
	if d.pending {
		d.pending = false
		return nil
	}
	if err := d.next(); err != nil || d.form.time == nil {
		return err
	}
	missed, err := d.time.missedBefore(d.cells)
	if err != nil {
		return fmt.Errorf("%s: %w", d.where(), err)
	}
	if missed == 0 {
		return nil
	}
	d.pending, d.jumps = true, d.jumps+1
	if d.jumps == manyJumps {
		d.warn("%s: if its rows were stamped on arrival, and none is lost, give --ignore-time and --rate",
			d.file.Name())
	}
	return &gap{d.where(), missed}
}
