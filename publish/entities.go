package publish

import (
	"fmt"

	"edged/diagnosis"
	"edged/health"
)

// entity is a component of a Home Assistant device. Its template renders null as
// None, which Home Assistant shows as unknown.
type entity struct {
	key         string
	Platform    string `json:"platform"`
	Name        string `json:"name"`
	UniqueID    string `json:"unique_id"`
	Template    string `json:"value_template"`
	ExpireAfter int    `json:"expire_after"`
	DeviceClass string `json:"device_class,omitempty"`
	StateClass  string `json:"state_class,omitempty"`
	Unit        string `json:"unit_of_measurement,omitempty"`
	Decimals    *int   `json:"suggested_display_precision,omitempty"`
	Options     any    `json:"options,omitempty"`
	Category    string `json:"entity_category,omitempty"`
}

func entities(channels []int) []entity {
	all := []entity{
		// It is unknown, and not off, while wear could not be seen.
		binarySensor("alarm", "Alarm", "problem", `'ON' if value_json.stage in ('degrading', 'critical') else `+
			`(None if value_json.stage == 'learning' or value_json.condition == 'sensor_fault' else 'OFF')`),
		binarySensor("sensor_fault", "Sensor fault", "problem",
			`'ON' if value_json.condition == 'sensor_fault' or value_json.faulty_channels > 0 else 'OFF'`),
		binarySensor("acknowledged", "Acknowledged", "", `'ON' if value_json.acknowledged else 'OFF'`),
		choice("stage", "Stage", namesUpTo(health.Critical)),
		choice("condition", "Condition", namesUpTo(health.SensorFault)),
		choice("fault", "Damaged part", diagnosis.Parts),
		sensor("iso_zone", "ISO 20816-3 zone"),
		sensor("likely_source", "Likely source"),
		number("hi", "Health indicator", "", 3),
		number("hi_threshold", "Onset threshold", "", 3).diagnostic(),
		hours("rul_hours", "Remaining life"),
		hours("rul_hours_low", "Remaining life low"),
		hours("rul_hours_high", "Remaining life high"),
		hours("running_hours", "Running time"),
		number("rms_g", "Vibration", "g", 3),
		number("level_ratio", "Level against usual", "", 2),
		// A state has at most 255 characters.
		entity{key: "cause", Platform: "sensor", Name: "Cause",
			Template: "{{ value_json.cause[:255] if value_json.cause else None }}"}.diagnostic(),
	}
	for _, channel := range channels {
		for _, e := range []struct {
			key, name, unit string
			decimals        int
		}{{"rms_g", "RMS", "g", 3}, {"peak_g", "peak", "g", 3}, {"crest", "crest factor", "", 1},
			{"kurtosis", "kurtosis", "", 1}, {"velocity_mm_s", "velocity", "mm/s", 2}} {
			all = append(all, number(fmt.Sprintf("ch%d_%s", channel, e.key),
				fmt.Sprintf("Channel %d %s", channel, e.name), e.unit, e.decimals).diagnostic())
		}
	}
	return all
}

func namesUpTo[T health.Stage | health.Condition](last T) (names []string) {
	for value := T(0); value <= last; value++ {
		names = append(names, fmt.Sprint(value))
	}
	return names
}

// sensor allows for a missing key, as of a channel that was added since the retained reading.
func sensor(key, name string) entity {
	return entity{key: key, Platform: "sensor", Name: name, Template: "{{ value_json.get('" + key + "') }}"}
}

func binarySensor(key, name, class, expression string) entity {
	return entity{key: key, Platform: "binary_sensor", Name: name, DeviceClass: class,
		Template: "{{ " + expression + " }}"}
}

func choice(key, name string, options any) entity {
	e := sensor(key, name)
	e.DeviceClass, e.Options = "enum", options
	return e
}

func number(key, name, unit string, decimals int) entity {
	e := sensor(key, name)
	e.StateClass, e.Unit, e.Decimals = "measurement", unit, &decimals
	return e
}

func hours(key, name string) entity {
	e := number(key, name, "h", 1)
	e.DeviceClass = "duration"
	return e
}

func (e entity) diagnostic() entity {
	e.Category = "diagnostic"
	return e
}
