package publish

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Reading the names back shows that no two pairs share an ID.
func TestDeviceIDsAreValidAndDistinct(t *testing.T) {
	allowed := regexp.MustCompile(`^edged__((?:[a-zA-Z0-9-]|_[0-9a-f]{2})+)__((?:[a-zA-Z0-9-]|_[0-9a-f]{2})+)$`)
	names := rapid.OneOf(rapid.StringMatching(`[\pL\pN][\pL\pM\pN_.-]*`), rapid.StringMatching(`a[_.\-5fü]{0,5}`))
	rapid.Check(t, func(t *rapid.T) {
		gateway, bearing := names.Draw(t, "gateway"), names.Draw(t, "bearing")
		id := deviceID(gateway, bearing)
		parts := allowed.FindStringSubmatch(id)
		if parts == nil || unescaped(parts[1]) != gateway || unescaped(parts[2]) != bearing {
			t.Fatalf("%s reads back as %q", id, parts)
		}
	})
}

func unescaped(text string) string {
	name, _ := url.PathUnescape(strings.ReplaceAll(text, "_", "%"))
	return name
}
