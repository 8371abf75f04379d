package simrig

import (
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"edged/acquire"
)

func newRig(opts Opts) *Rig {
	opts.Seed, opts.Life, opts.Snapshot = 1, testLife, time.Second
	return New(opts)
}

// listen returns each channel's samples in the whole seconds from one time to before another.
func listen(r *Rig, from, to float64) (channels [TachoChannel][]float64) {
	var b acquire.Block
	for second := int64(from); second < int64(to); second++ {
		r.Second(&b, second)
		for c, samples := range b.Samples {
			channels[c] = append(channels[c], samples...)
		}
	}
	return channels
}

func moment(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// slewAfter returns the first slew that suits, from a share of the life on.
func slewAfter(r *Rig, lifeShare float64, suits func(slew) bool) slew {
	move := r.schedule.at(lifeShare * testLife.Seconds())
	for !suits(move) {
		move = r.schedule.at(move.end() + 1)
	}
	return move
}

// amplitude is that of an order of the shaft, in samples that start at a whole second.
func amplitude(samples []float64, from float64, move slew, order float64) float64 {
	var sum complex128
	for i, g := range samples {
		sum += cmplx.Rect(g, -2*math.Pi*order*move.angleAt(math.Floor(from)+float64(i)/RateHz))
	}
	return 2 * cmplx.Abs(sum) / float64(len(samples))
}

func TestEachDutyKeepsItsHabit(t *testing.T) {
	for duty, want := range map[Duty]struct{ longest, slowest, fastest, turningShare float64 }{
		Slews: {60, 1, 1, 0.5}, Crane: {60, 0.25, 2.5, 0.5}, Inching: {10, 1, 1, 0.385}, Seldom: {20, 1, 1, 0.0336},
	} {
		r := newRig(Opts{Duty: duty})
		var lengths, speeds, directions []float64
		for _, move := range r.schedule.slews {
			lengths, speeds = append(lengths, move.seconds), append(speeds, move.speed)
			directions = append(directions, move.direction)
		}
		turning, _ := r.Turned(testLife)
		got := []float64{slices.Min(lengths), slices.Max(lengths), slices.Min(speeds), slices.Max(speeds),
			turning.Seconds() / testLife.Seconds()}
		ratios := floats.DivTo(make([]float64, 5), got,
			[]float64{5, want.longest, want.slowest, want.fastest, want.turningShare})
		if slices.Min(ratios) < 0.95 || slices.Max(ratios) > 1.05 || math.Abs(stat.Mean(directions, nil)) > 0.1 {
			t.Errorf("%s: got %.3g, want 5 and %v, both ways", duty, got, want)
		}
	}
}

func TestTheTruthAndThePulsesAgree(t *testing.T) {
	const seconds, step = 300, time.Millisecond
	inching := newRig(Opts{Duty: Inching, Tacho: true})
	for name, c := range map[string]struct {
		rig  *Rig
		from float64
	}{
		"steady":                 {newRig(Opts{Tacho: true}), 0},
		"in service":             {newRig(Opts{InService: true, Tacho: true}), 100},
		"crane":                  {newRig(Opts{Duty: Crane, Tacho: true}), 5000},
		"as a schedule restarts": {inching, math.Floor(inching.schedule.whole.clock) - seconds/2},
		"as it seizes":           {inching, testLife.Seconds() - seconds/2},
	} {
		var turning time.Duration
		var revolutions, pulses float64
		for at := moment(c.from); at < moment(c.from+seconds); at += step {
			if rpm := c.rig.RPM(at); rpm > 0 {
				turning += step
				revolutions += rpm * step.Minutes()
			}
		}
		tacho := listen(c.rig, c.from, c.from+seconds)[TachoChannel-1]
		for i := 1; i < len(tacho); i++ {
			pulses += math.Abs(tacho[i]-tacho[i-1]) / (2 * TachoHighV)
		}
		turningBefore, before := c.rig.Turned(moment(c.from))
		turningAfter, after := c.rig.Turned(moment(c.from + seconds))
		got := []float64{(turningAfter - turningBefore).Seconds(), after - before, pulses / TachoPulses}
		want := []float64{turning.Seconds(), revolutions, revolutions}
		if revolutions < 10 || floats.Distance(got, want, math.Inf(1)) > 0.1 {
			t.Errorf("%s: seconds, revolutions and those by the pulses are %.2f, want %.2f", name, got, want)
		}
	}
}

func TestLinesAndImpactsAreLockedToTheShaft(t *testing.T) {
	r := newRig(Opts{Duty: Crane})
	for _, direction := range []float64{1, -1} {
		move := slewAfter(r, 0.8, func(s slew) bool {
			return math.Abs(s.swing) > 0.25 && s.seconds > 30 && s.direction == direction
		})
		signal := listen(r, move.start, move.end())[0]
		meanSpeed := move.turnsAt(move.end()) / rotationHz * RateHz / float64(len(signal))
		if got := amplitude(signal, move.start, move, motorHz/rotationHz) / meanSpeed; math.Abs(got/0.03-1) > 0.03 {
			t.Errorf("the motor's order has %g g at the usual speed, want 0.03", got)
		}
		power := make([]float64, len(signal)-1)
		for i := range power {
			step := signal[i+1] - signal[i]
			power[i] = step * step
		}
		const order = outerRaceHz / rotationHz
		on, off := amplitude(power, move.start, move, order), amplitude(power, move.start, move, 1.03*order)
		if on < 8*off {
			t.Errorf("the envelope has %g at BPFO, and %g beside it", on, off)
		}
	}
}

func TestASlewKnocksAtBothEndsAndARestIsQuiet(t *testing.T) {
	r := newRig(Opts{Duty: Seldom})
	move := r.schedule.slews[3]
	peak := func(from, to float64) float64 { return floats.Norm(listen(r, from, to)[0], math.Inf(1)) }
	backlash, brake := peak(move.start, move.start+2), peak(move.end(), move.end()+2)
	if between := peak(move.start+2, move.end()); backlash < 0.15 || brake < 0.3 || between > 0.12 {
		t.Errorf("peaks of %g, %g and %g g", backlash, between, brake)
	}
	if rms := stat.StdDev(listen(r, move.end()+2, move.end()+20)[0], nil); rms > 0.0007 {
		t.Errorf("%g g RMS at rest", rms)
	}
}

func TestPartialArcsPassTheDefectNowAndThen(t *testing.T) {
	r := newRig(Opts{Duty: Inching, PartialArcs: true})
	const slews = 100
	passes, at := 0, 0.92*testLife.Seconds()
	for range slews {
		move := r.schedule.at(at)
		if stat.ExKurtosis(listen(r, move.start+2, move.end()-1)[1], nil) > 1.5 {
			passes++
		}
		at = move.end() + 1
	}
	if passes < 15 || passes > 35 {
		t.Errorf("%d of %d slews have impacts", passes, slews)
	}
}

func TestASecondDependsOnlyOnItsPlace(t *testing.T) {
	opts := Opts{Duty: Crane, Tones: Neighbour(0), Loose: Loose{Channel: 1}}
	r := newRig(opts)
	at := slewAfter(r, 0.9, func(slew) bool { return true }).start + 3
	whole := listen(r, at-5, at+1)
	opts.Tacho = true
	restarted := newRig(opts)
	if alone := listen(restarted, at, at+1); !reflect.DeepEqual(whole[0][5*RateHz:], alone[0]) {
		t.Error("a restarted rig with a tachometer gives other samples")
	}
	if format := restarted.Format(); format.Origin != r.Format().Origin || !slices.Equal(format.Tachos, []int{3}) {
		t.Errorf("with a tachometer the format is %+v", format)
	}
}

func TestDisturbancesBeginOnTime(t *testing.T) {
	const from = 100 * time.Second
	plain := newRig(Opts{})
	disturbed := newRig(Opts{Tones: append(Neighbour(from), MainsHum(from)...), Loose: Loose{2, from}})
	if !reflect.DeepEqual(listen(plain, 99, 100), listen(disturbed, 99, 100)) {
		t.Error("the signal changed early")
	}
	gain := func(channel int, fromHz, toHz float64) float64 {
		power := func(r *Rig) float64 {
			return floats.Sum(spectrum(listen(r, 100, 110)[channel-1])[int(10*fromHz):int(10*toHz)])
		}
		return power(disturbed) / power(plain)
	}
	if pump, hum := gain(1, 24, 25), gain(1, 149, 151); min(pump, hum) < 50 {
		t.Errorf("the pump's tone rose %g times, and the hum %g", pump, hum)
	}
	if tight, loose := gain(1, 500, 900), gain(2, 500, 900); math.Abs(tight-1) > 0.01 || loose > 0.01 {
		t.Errorf("the high band's power is times %g when tight, and %g when loose", tight, loose)
	}
}

func BenchmarkSecond(b *testing.B) {
	for _, duty := range []Duty{"", Crane} {
		b.Run(string(duty), func(b *testing.B) {
			r, block := newRig(Opts{Duty: duty}), new(acquire.Block)
			for i := int64(0); b.Loop(); i++ {
				r.Second(block, 200_000+i%10_000)
			}
		})
	}
}
