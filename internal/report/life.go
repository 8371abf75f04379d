package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"edged/health"
	"edged/internal/advice"
	"edged/internal/monitor"
)

// Lives gathers what a replay publishes, in bounded memory. The zero value is empty.
type Lives struct{ bearings []*life }

// life is one bearing's.
type life struct {
	first, last monitor.Reading
	// turning is the last reading of the machine in motion, or nil.
	turning *monitor.Reading
	// trends go by the reading's key, or by the part.
	trends map[string]*trend
	// events go by what changed, so that many stops crowd out no alarm.
	events   map[string]*ends[monitor.Event]
	channels map[int]*channelLife
}

// Add takes a bearing's next outcome.
func (l *Lives) Add(out *monitor.Outcome) {
	at := slices.IndexFunc(l.bearings, func(b *life) bool { return b.first.Bearing == out.Reading.Bearing })
	if at < 0 {
		at = len(l.bearings)
		l.bearings = append(l.bearings, &life{
			first: out.Reading, trends: map[string]*trend{},
			events: map[string]*ends[monitor.Event]{}, channels: map[int]*channelLife{},
		})
	}
	l.bearings[at].add(out)
}

// entry returns a map's value, which it makes if there is none.
func entry[K comparable, V any](all map[K]*V, key K) *V {
	if all[key] == nil {
		all[key] = new(V)
	}
	return all[key]
}

func (l *life) add(out *monitor.Outcome) {
	l.last = out.Reading
	for _, e := range out.Events {
		entry(l.events, e.Changed).add(e)
	}
	// A stop takes no running time, and its level says nothing of the bearing.
	if out.Reading.ConditionCode == int(health.Stopped) || out.Spectra == nil {
		return
	}
	l.turning = &out.Reading
	l.addTrends(l.turning)
	for _, c := range out.Spectra.Channels {
		entry(l.channels, c.Number).add(out, c)
	}
}

func (l *life) addTrends(r *monitor.Reading) {
	add := func(key string, value *float64) {
		if value != nil {
			entry(l.trends, key).add(point{r.RunningHours, *value})
		}
	}
	add("hi", r.HI)
	add("rul_hours", r.RULHours)
	add("rul_hours_low", r.RULHoursLow)
	add("rul_hours_high", r.RULHoursHigh)
	for part, g := range r.ByPart() {
		add(string(part), g)
	}
	for _, c := range r.ChannelFigures {
		prefix := fmt.Sprintf("ch%d_", c.Number)
		add(prefix+"rms_g", c.RMSG)
		add(prefix+"peak_g", c.PeakG)
		add(prefix+"kurtosis", c.Kurtosis)
		add(prefix+"velocity_mm_s", c.VelocityMMS)
		add(prefix+"envelope_rms_g", c.EnvelopeRMSG)
	}
}

// livesData is what assets/life.js draws.
type livesData struct {
	heading
	Bearings []lifeData `json:"bearings"`
}

type lifeData struct {
	First         monitor.Reading   `json:"first"`
	Last          monitor.Reading   `json:"last"`
	Turning       *monitor.Reading  `json:"turning"`
	Trends        map[string]points `json:"trends"`
	Events        []monitor.Event   `json:"events"`
	EventsLeftOut int               `json:"events_left_out"`
	Channels      []channelData     `json:"channels"`
}

// Write writes the report, with the most urgent bearing first.
func (l *Lives) Write(out io.Writer, source Source) error {
	if len(l.bearings) == 0 {
		return errors.New("there is no reading to report; a --state that has seen the whole recording gives none")
	}
	slices.SortStableFunc(l.bearings, func(a, b *life) int { return advice.ByUrgency(a.last, b.last) })
	data := livesData{heading: source.heading()}
	var summaries []string
	for _, b := range l.bearings {
		data.Bearings = append(data.Bearings, b.data())
		summaries = append(summaries, b.last.Summary())
	}
	return write(out, "life.js", source.Name, strings.Join(summaries, "\n"), data)
}

func (l *life) data() lifeData {
	data := lifeData{First: l.first, Last: l.last, Turning: l.turning, Trends: map[string]points{}}
	for key, t := range l.trends {
		data.Trends[key] = t.points()
	}
	for _, changed := range slices.Sorted(maps.Keys(l.events)) {
		data.Events = append(data.Events, l.events[changed].kept...)
		data.EventsLeftOut += l.events[changed].dropped
	}
	slices.SortStableFunc(data.Events, func(a, b monitor.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, number := range slices.Sorted(maps.Keys(l.channels)) {
		data.Channels = append(data.Channels, l.channels[number].data(number))
	}
	return data
}
