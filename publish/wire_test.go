package publish

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"testing"
)

func TestAnOversizeMessageIsNamedAndNotRead(t *testing.T) {
	start := append(binary.AppendUvarint([]byte{0x31}, 200e6), "\x00\x03rpm"...)
	for _, version := range []protocol{mqtt5{}, mqtt311{}} {
		_, err := readPacket(bufio.NewReader(bytes.NewReader(start)), version)
		if !errors.Is(err, oversizeError{"rpm", 200e6}) {
			t.Errorf("%T: %v", version, err)
		}
	}
}

func FuzzReadPacket(f *testing.F) {
	for _, seed := range []string{
		"\x20\x02\x00\x01", "\x20\x06\x00\x00\x03\x21\x00\x14", "\x40\x03\x00\x01\x87", "\x90\x03\x00\x01\x00",
		"\x30\x07\x00\x03rpm\x001", "\xe0\x00", "\x90\xff\xff\xff\x7f", "HTTP/1.1 400 Bad Request\r\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, version := range []protocol{mqtt5{}, mqtt311{}} {
			p, _ := readPacket(bufio.NewReader(bytes.NewReader(data)), version)
			if len(p.payload) > min(len(data), maxIncomingBytes) {
				t.Errorf("%T read %d bytes from %d", version, len(p.payload), len(data))
			}
		}
	})
}
