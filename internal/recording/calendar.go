package recording

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

const day = 24 * time.Hour

const (
	datePattern  = `(\d{1,4}(?:[-./]\d{1,2}[-./]|[-./ ][A-Za-z]{3}[-./ ])\d{1,4})`
	clockPattern = `(\d{1,2}:\d\d:\d\d)(?:[.,]\d+)? ?([AaPp][Mm])? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?`
)

var (
	dateOnly = regexp.MustCompile(`^` + datePattern + `$`)
	moment   = regexp.MustCompile(`^(?:` + datePattern + `[T_, ] *)?` + clockPattern + `$`)

	// dateLayouts are tried with dashes for any of the marks between the parts.
	dateLayouts = []string{"2006-1-2", "2-1-2006", "1-2-2006", "2-Jan-2006", "2-Jan-06", "2-1-06", "1-2-06", "06-1-2"}
	dashes      = strings.NewReplacer(".", "-", "/", "-", " ", "-")

	errNoMoment = errors.New("which is not a date or a time of day")
)

func isMoment(cell []byte) bool { return dateOnly.Match(cell) || moment.Match(cell) }

// calendar reads one file's dates and times of day, as seconds since its first.
type calendar struct {
	// start is the first moment, if it has a date that can be read in only one way.
	start time.Time
	// date is the latest as written, and readings are the ways in which all so far can be read.
	date     string
	readings []dateReading
	// days have passed since the first row, which lies first after its midnight.
	days, first, elapsed time.Duration
	// head and tail stand around the latest fraction, and spare most rows the parsing.
	head, tail []byte
}

type dateReading struct {
	layout string
	date   time.Time
}

// seconds returns a cell's time, and the size of its last digit.
func (c *calendar) seconds(cell []byte) (at, resolution float64, err error) {
	end := min(bytes.IndexByte(cell, ':')+len(":04:05"), len(cell))
	head, tail := cell[:end], cell[end:]
	fraction, scale := 0.0, 1.0
	if len(tail) > 1 && (tail[0] == '.' || tail[0] == ',') {
		for tail = tail[1:]; len(tail) > 0 && tail[0]-'0' <= 9; tail = tail[1:] {
			if scale < 1e15 {
				fraction, scale = 10*fraction+float64(tail[0]-'0'), 10*scale
			}
		}
	}
	if c.head == nil || !bytes.Equal(head, c.head) || !bytes.Equal(tail, c.tail) {
		if err := c.advance(cell, time.Duration(math.Round(fraction/scale*1e9))); err != nil {
			return 0, 0, err
		}
		c.head = append(c.head[:0], head...)
		c.tail = append(c.tail[:0], tail...)
	}
	return c.elapsed.Seconds() + fraction/scale, 1 / scale, nil
}

// advance moves to a cell's whole second.
func (c *calendar) advance(cell []byte, fraction time.Duration) error {
	m := moment.FindStringSubmatch(string(cell))
	if m == nil {
		return errNoMoment
	}
	sinceMidnight, err := timeOfDay(m[2], m[3], m[4])
	if err != nil {
		return errNoMoment
	}
	isFirst := c.head == nil
	switch {
	case isFirst:
		c.first = sinceMidnight
		err = c.firstDate(m[1], sinceMidnight+fraction)
	case m[1] != c.date:
		err = c.nextDate(m[1])
	case m[1] == "" && c.days+sinceMidnight-c.first < c.elapsed-day/2:
		c.days += day
	}
	c.date, c.elapsed = m[1], c.days+sinceMidnight-c.first
	return err
}

// timeOfDay is in UTC, which a time without a zone is taken to be in.
func timeOfDay(clock, half, zone string) (time.Duration, error) {
	layout := "15:04:05"
	if half != "" {
		layout = "3:04:05PM"
	}
	if zone == "" || zone == "Z" || zone == "UTC" {
		zone = "+00"
	}
	zone = (strings.Replace(zone, ":", "", 1) + "00")[:len("-0700")]
	at, err := time.Parse(layout+"-0700", clock+strings.ToUpper(half)+zone)
	return at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), err
}

func (c *calendar) firstDate(text string, sinceMidnight time.Duration) error {
	if text == "" {
		return nil
	}
	for _, layout := range dateLayouts {
		// With dots, the month never comes first.
		date, err := time.Parse(layout, dashes.Replace(text))
		if err == nil && (layout[0] != '1' || !strings.Contains(text, ".")) {
			c.readings = append(c.readings, dateReading{layout, date})
		}
	}
	if len(c.readings) == 0 {
		return errNoMoment
	}
	date := c.readings[0].date
	if !slices.ContainsFunc(c.readings, func(r dateReading) bool { return !r.date.Equal(date) }) {
		c.start = date.Add(sinceMidnight)
	}
	return nil
}

// nextDate settles the order of day and month, if one order makes this the next day.
func (c *calendar) nextDate(text string) error {
	bySteps := map[time.Duration][]dateReading{}
	for _, r := range c.readings {
		if date, err := time.Parse(r.layout, dashes.Replace(text)); err == nil {
			bySteps[date.Sub(r.date)] = append(bySteps[date.Sub(r.date)], dateReading{r.layout, date})
		}
	}
	for step, readings := range bySteps {
		if step == day || len(bySteps) == 1 {
			c.days, c.readings = c.days+step, readings
			return nil
		}
	}
	if len(bySteps) == 0 {
		return errNoMoment
	}
	return errors.New("whose day and month could be either way round: write dates as 2027-01-31")
}
