package publish

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/proxy"
)

const (
	plainPort, tlsPort = "1883", "8883"
	maxSecretBytes     = 1 << 20
	// maxPasswordBytes is MQTT's own limit.
	maxPasswordBytes = 65535
	// CredentialsVariable starts the path of a file that systemd hands to the service.
	CredentialsVariable = "$CREDENTIALS_DIRECTORY"
	// serviceCredentials is where root finds those files from outside the service.
	serviceCredentials = "/run/credentials/edged.service"
)

var defaultPorts = map[string]string{"tcp": plainPort, "mqtt": plainPort, "ssl": tlsPort, "tls": tlsPort,
	"mqtts": tlsPort}

// Access says how to prove who is who. Its tags are those of the keys and the flags.
// The files are read at each connection, so they can be renewed without a restart.
type Access struct {
	Username     string `toml:"username"      placeholder:"NAME" help:"User name at the broker."`
	PasswordFile string `toml:"password_file" placeholder:"FILE" help:"File that holds its password."`
	CAFile       string `toml:"ca_file"       placeholder:"FILE" help:"Certificates to trust, in place of the system's." name:"ca-file"`
	CertFile     string `toml:"cert_file"     placeholder:"FILE" help:"Client certificate."`
	KeyFile      string `toml:"key_file"      placeholder:"FILE" help:"Its private key."`
}

// Broker is an MQTT broker's address, and how to get in. The zero value is no broker.
type Broker struct {
	url    *url.URL
	access Access
	// homeAssistant is nil without discovery.
	homeAssistant *HomeAssistant
	// dialer is the network, which a test on a virtual clock replaces.
	dialer func(ctx context.Context, network, address string) (net.Conn, error)
}

// ParseBroker reads a URL such as tcp://host:1883. Its errors do not repeat the
// text, which may hold a password.
func ParseBroker(text string, access Access) (Broker, error) {
	if text == "" && access != (Access{}) {
		return Broker{}, errors.New("a user name, a password or a certificate is given, but no broker")
	}
	if text == "" {
		return Broker{}, nil
	}
	u, err := url.Parse(text)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery != "" ||
		u.Fragment != "" {
		return Broker{}, errors.New("expected a URL such as tcp://localhost:1883, or mqtts://host:8883 for TLS")
	}
	if u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), defaultPorts[u.Scheme])
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
		return Broker{}, errors.New("its port is not from 1 to 65535")
	}
	b := Broker{url: u, access: access, dialer: proxy.Dial}
	return b, b.check()
}

func (b Broker) check() error {
	a := b.access
	_, urlHasPassword := b.url.User.Password()
	switch {
	case defaultPorts[b.url.Scheme] != tlsPort && a.CAFile+a.CertFile+a.KeyFile != "":
		return fmt.Errorf("%s is not encrypted, so its certificates would be ignored: write mqtts://", b)
	case (a.CertFile == "") != (a.KeyFile == ""):
		return errors.New("a client certificate needs both its cert file and its key file")
	case b.url.User != nil && a.Username != "" || urlHasPassword && a.PasswordFile != "":
		return errors.New("the user name or the password is given twice: take it out of the URL")
	case a.PasswordFile != "" && b.username() == "":
		return errors.New("a password file needs a username")
	}
	return nil
}

func (b Broker) username() string { return cmp.Or(b.access.Username, b.url.User.Username()) }

// IsSet reports whether there is a broker.
func (b Broker) IsSet() bool { return b.url != nil }

// String returns the address without its credentials.
func (b Broker) String() string {
	if !b.IsSet() {
		return ""
	}
	return b.url.Scheme + "://" + b.url.Host
}

func (b Broker) password() (string, error) {
	if b.access.PasswordFile == "" {
		password, _ := b.url.User.Password()
		return password, nil
	}
	data, err := readSecret("password", b.access.PasswordFile)
	password := strings.TrimRight(string(data), "\r\n")
	if err == nil && (password == "" || len(password) > maxPasswordBytes) {
		err = fmt.Errorf("the password file %s is empty, or longer than a password can be", b.access.PasswordFile)
	}
	return password, err
}

func (b Broker) tlsConfig() (*tls.Config, error) {
	a, config := b.access, &tls.Config{MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		authorities, err := readSecret("CA", a.CAFile)
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, cmp.Or(err, fmt.Errorf("the CA file %s holds no certificate in PEM form", a.CAFile))
		}
	}
	if a.CertFile == "" {
		return config, nil
	}
	certificate, certificateErr := readSecret("cert", a.CertFile)
	key, keyErr := readSecret("key", a.KeyFile)
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, cmp.Or(certificateErr, keyErr,
			fmt.Errorf("%s and %s are no certificate with its unencrypted key: %w", a.CertFile, a.KeyFile, err))
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func readSecret(kind, path string) ([]byte, error) {
	if name, isCredential := strings.CutPrefix(path, CredentialsVariable); isCredential {
		path = cmp.Or(os.Getenv(CredentialsVariable[1:]), serviceCredentials) + name
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("the %s file cannot be read: %w", kind, err)
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxSecretBytes))
}
