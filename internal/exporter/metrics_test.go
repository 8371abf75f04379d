package exporter

import (
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"edged/internal/control"
	"edged/internal/monitor"
	"edged/internal/testkit"
)

// worn has every value known.
func worn() control.Status {
	s := healthy()
	s.Backlog, s.Connected, s.StoreTrouble = 12, false, new("full")
	s.Relays, s.RelayTrouble = 2, new("no line")
	s.Bearings[0].Channels = []monitor.Channel{{Number: 1, BiasV: new(11.5)}, {Number: 4, Fault: new("flat")}}
	r := s.Bearings[0].Latest
	r.StageCode, r.RunningHours, r.LatencyMS = 2, 10, 250
	r.Figures = monitor.Figures{
		HI: new(0.5), HIThreshold: new(0.25), RULHours: new(2.0), RULHoursLow: new(1.0), RULHoursHigh: new(3.0),
		RMSG: new(2.0), LevelRatio: new(1.5), Kurtosis: new(4.0), SpeedRatio: new(1.0), LikelySource: new("nord"),
	}
	r.ClockSynced, r.HIEncoder, r.OnsetHours, r.SampleRateHz = new(true), new(0.1), new(8.0), new(2000.0)
	r.RULHIWSAN, r.RULASH = new(float32(0.25)), new(float32(0.5))
	r.Fault, r.ISOZone = new("outer_race"), new("C")
	r.ChannelFigures = []monitor.ChannelFigures{{Number: 1, RMSG: new(2.0), PeakG: new(8.0), Crest: new(4.0),
		Kurtosis: new(5.0), VelocityMMS: new(500.0)}, {Number: 4}}
	r.BPFO, r.BSF, r.ChannelFigures[0].EnvelopeRMSG = new(2.0), new(0.0), new(1.0)
	s.Bearings = append(s.Bearings, control.Bearing{Name: "nord", Latest: r})
	return s
}

func TestMetricsAreInBaseUnitsAndPassTheLinter(t *testing.T) {
	text := wantAnswer(t, Metrics(fixed(worn())), 200,
		"edged_readings_total 7\n", "edged_budget_overruns_total 2\n", "edged_backlog_messages 12\n",
		"edged_broker_up 0\n", "edged_store_up 0\n", "edged_source_up 1\n", "edged_relays_up 0\n",
		`edged_bearing_reading_timestamp_seconds{bearing="süd"} 1.0000000005e+09`,
		`edged_bearing_stage{bearing="süd",stage="degrading"} 1`,
		`edged_bearing_stage{bearing="süd",stage="critical"} 0`,
		`edged_bearing_rul_seconds{bearing="nord"} 7200`, `edged_bearing_latency_seconds{bearing="süd"} 0.25`,
		`edged_bearing_acceleration_rms_meters_per_second_squared{bearing="süd"} 19.6133`,
		`edged_bearing_fault{bearing="süd",part="outer_race"} 1`, `edged_bearing_iso_zone{bearing="süd",zone="C"} 1`,
		`edged_channel_velocity_rms_meters_per_second{bearing="süd",channel="1"} 0.5`,
		`edged_channel_acceleration_peak_meters_per_second_squared{bearing="süd",channel="1"} 78.4532`,
		`edged_bearing_defect_amplitude_meters_per_second_squared{bearing="süd",part="outer_race"} 19.6133`,
		`edged_bearing_defect_amplitude_meters_per_second_squared{bearing="süd",part="roller"} 0`,
		`edged_channel_envelope_rms_meters_per_second_squared{bearing="süd",channel="1"} 9.80665`,
		`edged_channel_up{bearing="süd",channel="4"} 0`, `edged_channel_bias_volts{bearing="süd",channel="1"} 11.5`)
	problems, err := promlint.New(strings.NewReader(text)).Lint()
	testkit.Check(t, err)
	if len(problems) > 0 {
		t.Error(problems)
	}
}

func TestWhatIsUnknownHasNoSeries(t *testing.T) {
	s := healthy()
	s.Bearings[0].Latest.ChannelFigures = []monitor.ChannelFigures{{Number: 1}}
	s.Broker, s.Bearings = "", append(s.Bearings, control.Bearing{Name: "new"})
	text := wantAnswer(t, Metrics(fixed(s)), 200, `edged_bearing_stage{bearing="süd",stage="learning"} 1`)
	for _, part := range []string{
		`"new"`, "_hi", "_rul", "_onset", "_rms", "_kurtosis", "_level", "_speed_ratio", "_clock", "_hertz",
		"_relays", "_broker", "_backlog", "_fault{", "_defect", "_zone", "edged_channel",
	} {
		if strings.Contains(text, part) {
			t.Errorf("there is a series with %s", part)
		}
	}
}
