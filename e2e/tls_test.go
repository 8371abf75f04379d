package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"edged/internal/testkit"
)

// selfSigned writes name.crt and name.key, for loopback.
func selfSigned(t *testing.T, dir, name string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testkit.Check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	testkit.Check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	testkit.Check(t, err)
	testkit.WriteFile(t, filepath.Join(dir, name+".crt"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	testkit.WriteFile(t, filepath.Join(dir, name+".key"),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
}

func TestTLSWithAClientCertificateAndAPassword(t *testing.T) {
	t.Parallel()
	const password = "c0rrect #horse"
	b, credentials := newBroker(t), t.TempDir()
	config := configWith(t, `source = { kind = "simulated", simulated.speedup = 10 }
bearing = [{ name = "a", channels = [1] }]
[mqtt]
broker = "mqtts://127.0.0.1:%s"
ca_file = "broker.crt"
cert_file = "gateway.crt"
key_file = "gateway.key"
username = "rig"
password_file = "$CREDENTIALS_DIRECTORY/password"`, b.port)
	dir, good := filepath.Dir(config), testkit.ReadFile(t, config)
	for _, name := range []string{"broker", "gateway", "stranger"} {
		selfSigned(t, dir, name)
	}
	testkit.WriteFile(t, filepath.Join(credentials, "password"), password+"\r\n")
	launch(t, "mosquitto_passwd", "-b", "-c", dir+"/users", "rig", password).succeeds(t)
	b.config = fmt.Sprintf(`user root
password_file %[1]s/users
listener %[2]s 127.0.0.1
cafile %[1]s/gateway.crt
certfile %[1]s/broker.crt
keyfile %[1]s/broker.key
require_certificate true
`, dir, b.port)
	b.start(t)
	var shown strings.Builder
	asService := func(command string) *process {
		p := prepare(t, binary("edged"), command, "--config", config)
		p.Env = []string{"CREDENTIALS_DIRECTORY=" + credentials}
		return p.start(t)
	}
	for want, change := range map[string][2]string{
		"its certificates would be ignored": {"mqtts:", "tcp:"},
		"unknown authority":                 {`"broker.crt`, `"stranger.crt`},
		"holds no certificate":              {`"broker.crt`, `"users`},
		"FAIL  broker":                      {`"gateway.`, `"stranger.`},
		"does not match":                    {`"gateway.key`, `"stranger.key`},
		"needs both":                        {"key_file", "#"},
		"not authorized":                    {`username = "rig`, `username = "other`},
		"password file cannot be read":      {"/password", "/absent"},
		`unknown key "mqtt.password"`:       {`password_file = "$`, `password = "` + password + `" #`},
	} {
		testkit.WriteFile(t, config, strings.ReplaceAll(good, change[0], change[1]))
		report := asService("check").fails(t)
		testkit.WantText(t, report, want)
		shown.WriteString(report)
	}
	testkit.WriteFile(t, config, good)
	daemon, tech := asService("run"), technician{t, config}
	waitForStatus(t, config, "delivery", func(s status) bool {
		seq, _ := s.Bearings[0].Latest["seq"].(float64)
		return s.Connected && seq > 20 && s.Backlog < 5
	})
	replay(t, simulatedRecording(t, 1, 5), "--rate", "2000", "--broker", "mqtts://127.0.0.1:"+b.port,
		"--username", "rig", "--password-file", credentials+"/password",
		"--ca-file", dir+"/broker.crt", "--cert-file", dir+"/gateway.crt", "--key-file", dir+"/gateway.key")
	for _, command := range []string{"export", "backup"} {
		file := filepath.Join(dir, command)
		shown.WriteString(tech.says(command, file) + testkit.ReadFile(t, file))
	}
	shown.WriteString(tech.says("status", "--json") + daemon.stderr.String())
	if strings.Contains(shown.String(), "horse") || strings.Contains(shown.String(), "PRIVATE") {
		t.Error("a secret was shown")
	}
}
