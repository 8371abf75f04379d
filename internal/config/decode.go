package config

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// errUnknownKey comes with all the known keys filled in.
var errUnknownKey = errors.New("unknown key")

// decode fills f, and words the TOML library's errors for the file's author.
func decode(r io.Reader, f *file) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxFileBytes {
		return errors.New("over the limit of 1 MiB")
	}
	text := string(data)
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		return fmt.Errorf("line %d: %w %q; docs/reference/config.md lists the keys", line, errUnknownKey, key)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		// Only the key is shown, since the value may hold a password.
		line, _ := bad.Position()
		key, _, isAssignment := strings.Cut(strings.Split(text+"\n", "\n")[line-1], "=")
		reason := strings.TrimPrefix(bad.Error(), "toml: ")
		if !isAssignment {
			return fmt.Errorf("line %d: %s", line, reason)
		}
		if rest, wrongType := strings.CutPrefix(reason, "cannot decode TOML "); wrongType {
			found, _, _ := strings.Cut(rest, " into ")
			reason = "it takes no " + found + "; docs/reference/config.md shows how to write it"
		}
		return fmt.Errorf("line %d: bad value for %s: %s", line, strings.TrimSpace(key), reason)
	}
	return err
}
