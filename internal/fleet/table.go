package fleet

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"edged/health"
)

const (
	none = "-"
	// longestCell is the longest name.
	longestCell = 64
)

// Table returns a line of totals, and then the rows for people.
func Table(rows []Row) string {
	if len(rows) == 0 {
		return "The broker retains nothing under edged/, or this account may not read it.\n"
	}
	var out strings.Builder
	out.WriteString(totals(rows) + "\n\n")
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "GATEWAY\tBEARING\tSTATE\tAGE\tSTAGE\tCONDITION\tHOURS LEFT\tHI\tRMS g\tPART")
	for _, row := range rows {
		cells := row.cells()
		for i := range cells {
			cells[i] = printable(cells[i])
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // it writes to memory
	return out.String()
}

func totals(rows []Row) string {
	gateways, stages, bearings, unwatched := map[string]bool{}, map[int]int{}, 0, 0
	for _, row := range rows {
		gateways[row.Gateway] = true
		if row.Bearing != nil {
			bearings++
		}
		if row.reading != nil {
			stages[row.reading.StageCode]++
		}
		if !row.watched() {
			unwatched++
		}
	}
	return fmt.Sprintf("Gateways: %d. Bearings: %d. Critical: %d. Degrading: %d. Not fully watched: %d.",
		len(gateways), bearings, stages[int(health.Critical)], stages[int(health.Degrading)], unwatched)
}

func (r Row) cells() []string {
	cells := []string{r.Gateway, text(r.Bearing), r.State}
	if r.State != Live {
		cells[2] = strings.ToUpper(r.State)
	}
	latest := r.reading
	if latest == nil {
		return append(cells, none, none, none, none, none, none, none)
	}
	stage, condition := latest.Stage, latest.Condition
	if latest.Acknowledged {
		stage += " (ack)"
	}
	if latest.FaultyChannels > 0 && latest.ConditionCode != int(health.SensorFault) {
		condition += fmt.Sprintf(" (%d ch out)", latest.FaultyChannels)
	}
	hours := figure(latest.RULHours, 2)
	if latest.RULHoursLow != nil {
		hours += fmt.Sprintf(" (%s to %s)", figure(latest.RULHoursLow, 2), figure(latest.RULHoursHigh, 2))
	}
	return append(cells,
		r.age(), stage, condition, hours, figure(latest.HI, 2), figure(latest.RMSG, 3), text(latest.Fault))
}

// age has a question mark where the gateway's clock may be wrong.
func (r Row) age() string {
	if r.AgeS == nil {
		return "future?"
	}
	doubt := ""
	if synced := r.reading.ClockSynced; synced != nil && !*synced {
		doubt = "?"
	}
	switch age := time.Duration(*r.AgeS) * time.Second; {
	case age < 2*time.Minute:
		return fmt.Sprintf("%.0fs%s", age.Seconds(), doubt)
	case age < 2*time.Hour:
		return fmt.Sprintf("%.0fm%s", age.Minutes(), doubt)
	case age < 48*time.Hour:
		return fmt.Sprintf("%.0fh%s", age.Hours(), doubt)
	default:
		return fmt.Sprintf("%.0fd%s", age.Hours()/24, doubt)
	}
}

// figure rounds to significant digits, and has no exponent.
func figure(value *float64, digits int) string {
	if value == nil {
		return none
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(*value, 'g', digits, 64), 64) // it was just printed
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func text(value *string) string {
	if value == nil {
		return none
	}
	return *value
}

// printable keeps a publisher's text from moving the cursor, or from making a row of its own.
func printable(cell string) string {
	return fmt.Sprintf("%.*s", longestCell, strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, cell))
}
