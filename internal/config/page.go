package config

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
)

const (
	// defaultListen is loopback, because the page asks for no password.
	defaultListen = "127.0.0.1:8470"
	pageOff       = "off"
)

type page struct {
	Listen string `toml:"listen"`
}

// address returns "" if the page is turned off.
func (p page) address() (string, error) {
	if p.Listen == pageOff {
		return "", nil
	}
	host, port, _ := net.SplitHostPort(p.Listen) // leaves no port if it fails
	_, portErr := strconv.ParseUint(port, 10, 16)
	_, hostErr := netip.ParseAddr(host)
	if portErr != nil || hostErr != nil && host != "" && host != "localhost" {
		return "", fmt.Errorf(`page.listen = %q: give an IP address and a port, as in %q, or %q`,
			p.Listen, defaultListen, pageOff)
	}
	return p.Listen, nil
}
