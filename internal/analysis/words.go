package analysis

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"edged/diagnosis"
	"edged/dsp"
)

func (r *Result) verdict() string {
	return strings.TrimSpace(r.conclusion() + " " + r.describeMotion())
}

// describeMotion has nothing to say of a steady recording whose speed is in no doubt.
func (r *Result) describeMotion() string {
	var sentences []string
	switch {
	case r.TurningSeconds == 0:
		sentences = append(sentences, "No motion stands out, so the recording is taken whole.")
	case r.byAngle:
		sentences = append(sentences, fmt.Sprintf("It turned for %.4g of %.4g s, and this rests on %.4g to %.4g s%s.",
			r.TurningSeconds, r.Seconds, r.FromSeconds, r.ToSeconds, r.describeSpeed()))
	case r.rested:
		sentences = append(sentences, fmt.Sprintf("It turned for %.4g of %.4g s, in slews too brief to measure, "+
			"so the recording is taken whole.", r.TurningSeconds, r.Seconds))
	}
	return strings.Join(append(sentences, r.doubts...), " ")
}

// describeSpeed returns a clause to append, or "" without a speed.
func (r *Result) describeSpeed() string {
	switch {
	case r.RPM == nil:
		return ""
	case r.source == "":
		return fmt.Sprintf(", at %.4g rpm as given", *r.RPM)
	}
	return fmt.Sprintf(", at %.4g rpm from %s", *r.RPM, r.source)
}

func (r *Result) conclusion() string {
	has := func(finding string) int {
		return slices.IndexFunc(r.Defects, func(d Defect) bool { return d.Finding == finding })
	}
	switch {
	case r.Fault != nil:
		d := r.Defects[has(Damaged)]
		return fmt.Sprintf("Damage is likely on %s: impacts repeat at %g Hz with %d harmonics, and %s is %g Hz. "+
			"They swing the power by %.0f%%, and a defect takes %.0f%% in that band.",
			d.Part.Describe(), d.Found.Hz, d.Found.Harmonics, d.Name, d.ExpectedHz, 100*d.Found.Depth, 100*d.LeastDepth)
	case len(r.Defects) == 0:
		const needs = "No part can be named without --rpm, --rollers, --roller-mm and --pitch-mm."
		if len(r.Repetitions) == 0 {
			return "Nothing repeats in the envelope. " + needs
		}
		return fmt.Sprintf("The envelope repeats most at %g Hz. %s", r.Repetitions[0].Hz, needs)
	case slices.ContainsFunc(r.Defects, Defect.isUntestedRace):
		return fmt.Sprintf(
			"This recording cannot tell: %.3g s at %g Hz is too short or too slow for the races' defect frequencies.",
			r.ToSeconds-r.FromSeconds, r.RateHz)
	case has(Faint) >= 0:
		d := r.Defects[has(Faint)]
		return fmt.Sprintf("No part is named. %s is heard at %g Hz, but only as faintly as healthy bearings have it "+
			"too: record it again later.",
			d.Name, d.Found.Hz)
	}
	return "No part is named: no defect frequency stands out. One recording cannot show that a bearing is healthy."
}

func (d Defect) isUntestedRace() bool {
	return d.Finding == Unresolved && (d.Part == diagnosis.OuterRace || d.Part == diagnosis.InnerRace)
}

// Describe returns the finding as one clause for people.
func (d Defect) Describe() string {
	switch d.Finding {
	case Unresolved:
		return "beyond this recording's length or rate"
	case Lookalike:
		return "explained by " + *d.Lookalike
	}
	return d.Finding
}

// Describe returns what was found as one clause for people.
func (r Repetition) Describe() string {
	order := ""
	if r.Order != nil {
		order = fmt.Sprintf(" (%g× the rotation)", *r.Order)
	}
	return fmt.Sprintf("%g Hz%s, %d harmonics, depth %.0f%%, in channel %d %s",
		r.Hz, order, r.Harmonics, 100*r.Depth, r.Channel, DescribeBand(r.Band))
}

// DescribeBand returns a demodulation band for people.
func DescribeBand(b dsp.Passband) string {
	text := fmt.Sprintf("from %.0f to %.0f Hz", b.FromHz, b.ToHz)
	if b.Whitened {
		text += ", whitened"
	}
	return text
}

// Write prints the verdict and its evidence.
func (r *Result) Write(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s\n\n%.4g s at %g Hz", r.Verdict, r.Seconds, r.RateHz)
	fmt.Fprintf(w, ", turning for %.4g s%s", r.TurningSeconds, r.describeSpeed())
	if r.ISOZone != nil {
		fmt.Fprintf(w, ", ISO 20816-3 zone %s", *r.ISOZone)
	}
	fmt.Fprintln(w)
	for _, c := range r.Channels {
		fmt.Fprintf(w, "  %s\n", c.Describe())
	}
	if len(r.Defects) > 0 {
		fmt.Fprintln(w, "\nDefect frequencies")
	}
	for _, d := range r.Defects {
		fmt.Fprintf(w, "  %s\t%g Hz\t%s", d.Name, d.ExpectedHz, d.Describe())
		if d.Found != nil && d.Finding != Lookalike {
			fmt.Fprintf(w, ": %s", d.Found.Describe())
		}
		fmt.Fprintln(w)
	}
	if len(r.Repetitions) > 0 {
		fmt.Fprintln(w, "\nStrongest repetition rates")
	}
	for _, found := range r.Repetitions {
		fmt.Fprintf(w, "  %s\n", found.Describe())
	}
	return w.Flush()
}

// Describe returns the channel's figures as one clause for people.
func (c Channel) Describe() string {
	if c.Fault != nil {
		return *c.Fault + ", and is left out"
	}
	var parts []string
	add := func(format string, figure *float64) {
		if figure != nil {
			parts = append(parts, fmt.Sprintf(format, *figure))
		}
	}
	add("%.3g g RMS", c.RMSG)
	add("peak %.3g g", c.PeakG)
	add("crest factor %.3g", c.Crest)
	add("kurtosis %.3g", c.Kurtosis)
	add("%.3g mm/s", c.VelocityMMS)
	add("envelope %.3g g RMS", c.EnvelopeRMSG)
	if c.Clipped > 0 {
		add("%.2g%% clipped", new(100*c.Clipped))
	}
	return fmt.Sprintf("channel %d: %s", c.Number, strings.Join(parts, ", "))
}
