package config

import (
	"strings"
	"testing"

	"edged/internal/testkit"
)

func TestThePagesAddress(t *testing.T) {
	for line, want := range map[string]string{
		"": "127.0.0.1:8470", "page.listen = 'off'": "", "page.listen = ':80'": ":80",
		"page.listen = '[::1]:0'": "[::1]:0", "page.listen = 'localhost:1'": "localhost:1",
	} {
		c, err := parse(strings.NewReader(line+"\n"+minimal), ".")
		testkit.Check(t, err)
		if c.Listen != want {
			t.Errorf("%q listens on %q", line, c.Listen)
		}
	}
	for _, bad := range []string{"", "8470", "127.0.0.1", "127.0.0.1:65536", "127.0.0.1:http", "http://127.0.0.1:8470",
		"gateway:8470"} {
		_, err := parse(strings.NewReader("page.listen = '"+bad+"'\n"+minimal), ".")
		testkit.WantError(t, err, `page.listen = "`+bad+`": give an IP address and a port`)
	}
}
