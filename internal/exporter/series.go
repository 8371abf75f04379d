package exporter

import (
	"strconv"
	"time"

	"edged/diagnosis"
	"edged/dsp"
	"edged/health"
	"edged/internal/control"
	"edged/internal/monitor"
)

// The readings' units, in Prometheus's base units.
const (
	hour  = 3600
	milli = 1e-3
)

func (s scope) daemon(status control.Status) {
	running := s.with("gateway", status.Gateway).with("version", status.Version).with("model", status.Model)
	running.gauge("info", "Always 1; the labels name what is running.", 1)
	s.counter("readings_total", "Readings since the start, of all bearings.", status.Readings)
	s.counter("budget_overruns_total", "Readings that took longer than their budget.", status.BudgetOverruns)
	s.flag("source_up", "Whether samples are coming.", status.Outage == nil)
	s.flag("store_up", "Whether the disk is being written.", status.StoreTrouble == nil)
	s.flag("model_loaded", "Whether a model bundle is loaded.", status.Model != "")
	s.gauge("goroutines", "Goroutines of the daemon.", float64(status.Goroutines))
	if status.Relays > 0 {
		s.flag("relays_up", "Whether the relays follow the verdict.", status.RelayTrouble == nil)
	}
	if status.Broker != "" {
		s.flag("broker_up", "Whether the MQTT broker is connected.", status.Connected)
		s.gauge("delivery_troubles", "Troubles with a connected broker, such as messages that it refuses.",
			float64(len(status.DeliveryTroubles)))
		s.gauge("backlog_messages", "Messages that wait for the broker.", float64(status.Backlog))
	}
}

func (s scope) bearing(b control.Bearing) {
	if b.Latest == nil {
		return
	}
	s.verdict(b.Latest)
	s.wear(b.Latest)
	s.vibration(b.Latest)
	s.defects(b.Latest.Defects)
	s.sampling(b.Latest)
	for _, c := range b.Channels {
		channel := s.channel(c.Number)
		channel.flag("up", "Whether the channel's sensor works.", c.Fault == nil)
		channel.ifKnown("bias_volts", "The sensor's bias.", c.BiasV, 1)
	}
}

func (s scope) channel(number int) scope {
	s.prefix = "edged_channel_"
	return s.with("channel", strconv.Itoa(number))
}

func (s scope) verdict(r *monitor.Reading) {
	if at, err := time.Parse(time.RFC3339, r.Time); err == nil {
		s.gauge("reading_timestamp_seconds", "End of the newest snapshot, by the gateway's clock.",
			float64(at.UnixMilli())/1000)
	}
	if r.ClockSynced != nil {
		s.flag("clock_synced", "Whether a time service was keeping that clock right.", *r.ClockSynced)
	}
	for stage := health.Learning; stage <= health.Critical; stage++ {
		s.with("stage", stage.String()).flag("stage", "1 for the stage that the bearing is in.",
			r.StageCode == int(stage))
	}
	for condition := health.Running; condition <= health.SensorFault; condition++ {
		s.with("condition", condition.String()).flag("condition", "1 for the condition that the bearing is in.",
			r.ConditionCode == int(condition))
	}
	s.gauge("learning_ratio", "How far learning has come, from 0 to 1.", r.LearningProgress)
	s.flag("acknowledged", "Whether a technician has acknowledged the stage.", r.Acknowledged)
	if r.Fault != nil {
		s.with("part", *r.Fault).gauge("fault", "1 for the part that is likely damaged.", 1)
	}
	if r.ISOZone != nil {
		s.with("zone", *r.ISOZone).gauge("iso_zone", "1 for the machine's zone by ISO 20816-3.", 1)
	}
	if r.LikelySource != nil {
		s.with("source", *r.LikelySource).gauge("likely_source",
			"1 for the bearing to inspect first, among neighbours that have changed.", 1)
	}
}

func (s scope) wear(r *monitor.Reading) {
	s.gauge("life", "Counts the bearing's lives, from 1.", float64(r.Life))
	s.gauge("running_seconds", "Running time in this life.", r.RunningHours*hour)
	s.ifKnown("onset_seconds", "The running time at the HI's first predicting time.", r.OnsetHours, hour)
	s.ifKnown("hi", "The health indicator ASH-HI, from 0 to 1.", r.HI, 1)
	s.ifKnown("hi_threshold", "The HI's threshold for that.", r.HIThreshold, 1)
	s.ifKnown("hi_encoder", "HIWSAN's Wasserstein indicator, from 0 to 1.", r.HIEncoder, 1)
	s.ifKnown("rul_seconds", "Running time left.", r.RULHours, hour)
	s.ifKnown("rul_low_seconds", "Low end of the 80% interval of the running time left.", r.RULHoursLow, hour)
	s.ifKnown("rul_high_seconds", "High end of the 80% interval of the running time left.", r.RULHoursHigh, hour)
	if r.RULBasis != nil {
		s.with("basis", string(*r.RULBasis)).gauge("rul_basis", "1 for what the running time left rests on.", 1)
	}
	s.ifKnown("rul_hiwsan_ratio", "Share of the whole life that is left.", widened(r.RULHIWSAN), 1)
	s.ifKnown("rul_ash_ratio", "Share of the life after the onset that is left.", widened(r.RULASH), 1)
}

func (s scope) vibration(r *monitor.Reading) {
	s.ifKnown("acceleration_rms_meters_per_second_squared", "Vibration over the working channels.", r.RMSG, dsp.Gravity)
	s.ifKnown("level_ratio", "The level that alarms go by, against the usual.", r.LevelRatio, 1)
	s.ifKnown("kurtosis", "The highest kurtosis of the working channels.", r.Kurtosis, 1)
	s.ifKnown("speed_ratio", "The speed against the usual one.", r.SpeedRatio, 1)
	s.ifKnown("rotation_hertz", "The bearing's turns each second, while it turned.", r.RPM, 1.0/60)
	s.ifKnown("revolutions", "Its turns in this life.", r.Revolutions, 1)
	s.ifKnown("foreign_tone_hertz", "The strongest steady tone that has come from elsewhere.", r.ForeignToneHz, 1)
	for _, c := range r.ChannelFigures {
		channel := s.channel(c.Number)
		channel.ifKnown("acceleration_rms_meters_per_second_squared", "The channel's RMS acceleration.",
			c.RMSG, dsp.Gravity)
		channel.ifKnown("acceleration_peak_meters_per_second_squared", "The channel's largest acceleration.",
			c.PeakG, dsp.Gravity)
		channel.ifKnown("crest_ratio", "The channel's peak against its RMS.", c.Crest, 1)
		channel.ifKnown("kurtosis", "The channel's kurtosis: 3 for noise, and more with impacts.", c.Kurtosis, 1)
		channel.ifKnown("velocity_rms_meters_per_second", "The channel's RMS velocity.", c.VelocityMMS, milli)
		channel.ifKnown("envelope_rms_meters_per_second_squared", "The channel's RMS in the band where impacts ring.",
			c.EnvelopeRMSG, dsp.Gravity)
	}
}

// defects has the label of the fault, so that a query can join the two.
func (s scope) defects(d monitor.Defects) {
	amplitudes := d.ByPart()
	for _, part := range diagnosis.Parts {
		s.with("part", string(part)).ifKnown("defect_amplitude_meters_per_second_squared",
			"The envelope's amplitude at the part's defect frequency.", amplitudes[part], dsp.Gravity)
	}
}

func (s scope) sampling(r *monitor.Reading) {
	s.gauge("faulty_channels", "Channels in a sensor fault.", float64(r.FaultyChannels))
	s.gauge("coverage_ratio", "Share of the newest snapshot that was sampled.", r.Coverage)
	s.gauge("longest_gap_seconds", "The longest gap in the newest snapshot.", r.LongestGapMS*milli)
	s.gauge("crc_errors", "Frames corrupted on the bus in the newest snapshot.", float64(r.CRCErrors))
	s.gauge("adc_resets", "Times that the converter lost its settings in the newest snapshot.", float64(r.ADCResets))
	s.ifKnown("sample_rate_hertz", "Samples really taken each second.", r.SampleRateHz, 1)
	s.gauge("unobserved_seconds", "Time in sensor faults in this life.", r.UnobservedHours*hour)
	s.gauge("latency_seconds", "From the newest snapshot's last sample to its reading.", r.LatencyMS*milli)
}
