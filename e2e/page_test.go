package e2e

import (
	"encoding/csv"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"edged/internal/testkit"
)

// site is the address of a status page, with its last slash.
type site string

func siteIn(t testing.TB, log *output) site {
	t.Helper()
	log.waitFor(t, "http://")
	return site(regexp.MustCompile(`http://\S+/`).FindString(log.String()))
}

// ask takes the site's own host name for an empty one.
func (s site) ask(t testing.TB, method, path, host string) (code int, header http.Header, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, string(s)+path, nil)
	testkit.Check(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	testkit.Check(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	testkit.Check(t, err)
	return response.StatusCode, response.Header, string(data)
}

func (s site) get(t testing.TB, path string) string {
	t.Helper()
	code, _, body := s.ask(t, http.MethodGet, path, "")
	if code != http.StatusOK {
		t.Fatalf("%s: %d %s", path, code, body)
	}
	return body
}

// table returns a CSV's rows by their column names.
func (s site) table(t *testing.T, path string) (rows []map[string]string) {
	t.Helper()
	text, marked := strings.CutPrefix(s.get(t, path), "\ufeff")
	if !marked {
		t.Errorf("%s has no byte-order mark", path)
	}
	cells, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	testkit.Check(t, err)
	for _, line := range cells[1:] {
		row := map[string]string{}
		for i, name := range cells[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

const rigGeometry = `rpm = 30, rollers = 61, roller_mm = 12, pitch_mm = 234, contact_angle_deg = 45`

func TestThePageWaitsForItsPortAndOnlyShows(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:"+freePort(t))
	testkit.Check(t, err)
	config := writeConfig(t, strings.Replace(newBroker(t).url(), "//", "//user:hunter2@", 1), "24h", "5")
	edit(t, config, "127.0.0.1:0", taken.Addr().String())
	daemon := edged(t, "run", "--config", config)
	waitForStatus(t, config, "a reading", func(s status) bool { return s.Bearings[0].Latest != nil })
	testkit.WantText(t, daemon.stderr.String(), "The status page cannot be served", "address already in use")
	testkit.Check(t, taken.Close())
	page := siteIn(t, &daemon.stderr)

	for request, want := range map[[3]string]int{
		{"GET", ""}:                                              200,
		{"HEAD", "bearings/axial/history.csv"}:                   200,
		{"GET", "status.json", "localhost:9"}:                    200,
		{"GET", "health", "[::1]"}:                               200,
		{"GET", "metrics"}:                                       200,
		{"GET", "bearings/axial/detail.json?hours=24&channel=2"}: 200,
		{"GET", "bearings/axial/detail.json?channel=1"}:          400,
		{"GET", "bearings/axial/detail.json?hours=-1"}:           400,
		{"GET", "status.json", "other.example"}:                  403,
		{"GET", "metrics", "localhost.example"}:                  403,
		{"GET", "bearings/none/detail.json"}:                     404,
		{"GET", "bearings/axial/waveforms/..%2F..%2Fedged.db"}:   404,
		{"GET", "bearings/axial/detail.json?life=2"}:             404,
		{"POST", "status.json"}:                                  405,
		{"DELETE", "metrics"}:                                    405,
	} {
		code, header, body := page.ask(t, request[0], request[1], request[2])
		if code != want || strings.Contains(body, "hunter2") ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%q: want %d, and got %d, %v and %.200s", request, want, code, header, body)
		}
	}
	testkit.WantText(t, page.get(t, "metrics"), `edged_bearing_`)
}

func TestThePageCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, "", "2s", "inf")
	edit(t, config, "127.0.0.1:0", "off")
	if log := edged(t, "run", "--config", config).logged(t); strings.Contains(log, "status page") {
		t.Error(log)
	}
}
