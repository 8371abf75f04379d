package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"edged/internal/testkit"
)

func TestTheTelegrafExampleOutlastsItsBroker(t *testing.T) {
	var telegraf struct{ Inputs map[string][]map[string]any }
	testkit.Check(t, toml.Unmarshal([]byte(testkit.ReadFile(t, testkit.Root("examples", "telegraf.conf"))), &telegraf))
	inputs := telegraf.Inputs["mqtt_consumer"]
	if len(inputs) == 0 {
		t.Fatal("it has no MQTT input")
	}
	for _, input := range inputs {
		if input["startup_error_behavior"] != "retry" || input["persistent_session"] != true {
			t.Errorf("%v would exit or miss messages without its broker", input["name_override"])
		}
	}
}

// wantExamplesToFit holds the Telegraf config and the dashboard against real
// messages, by topic filter. It runs neither program.
func wantExamplesToFit(t *testing.T, messages map[string][]reading) {
	var telegraf struct {
		Inputs map[string][]struct {
			Measurement string `toml:"name_override"`
			Topics      []string
			TimeKey     string   `toml:"json_time_key"`
			TimeFormat  string   `toml:"json_time_format"`
			Tags        []string `toml:"tag_keys"`
		}
	}
	testkit.Check(t, toml.Unmarshal([]byte(testkit.ReadFile(t, testkit.Root("examples", "telegraf.conf"))), &telegraf))
	keys := map[string]string{}
	for _, input := range telegraf.Inputs["mqtt_consumer"] {
		points, all := map[string]bool{}, reading{}
		for _, m := range messages[input.Topics[0]] {
			_, err := time.Parse(input.TimeFormat, fmt.Sprint(m[input.TimeKey]))
			testkit.Check(t, err)
			// With seq, because sped-up snapshots can end in the same millisecond.
			point := fmt.Sprint(m["seq"], m[input.TimeKey])
			for _, tag := range input.Tags {
				point += fmt.Sprint(" ", m[tag])
			}
			if points[point] {
				t.Errorf("%v would overwrite another message", m)
			}
			points[point] = true
			maps.Copy(all, m)
		}
		keys[input.Measurement] = strings.Join(slices.Collect(maps.Keys(all)), "\n")
	}

	var dashboard struct {
		Panels []struct{ Targets []struct{ Query string } }
	}
	text := testkit.ReadFile(t, testkit.Root("examples", "grafana-dashboard.json"))
	testkit.Check(t, json.Unmarshal([]byte(text), &dashboard))
	measurement := regexp.MustCompile(`FROM "(\w+)"`)
	names := regexp.MustCompile(`(?:AS|FROM) "[^"]+"|"(\w+)"|/\^(.+)\$/`)
	for _, panel := range dashboard.Panels {
		query := panel.Targets[0].Query
		sent := keys[measurement.FindStringSubmatch(query)[1]]
		for _, name := range names.FindAllStringSubmatch(query, -1) {
			if key := name[1] + name[2]; key != "" && !regexp.MustCompile("(?m)^"+key+"$").MatchString(sent) {
				t.Errorf("no message has the %s of %s", key, query)
			}
		}
	}
}
