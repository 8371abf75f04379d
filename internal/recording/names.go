package recording

import (
	"regexp"
	"strings"
)

const axisWords = `[xyz]|horiz(?:ontal)?|vert(?:ical)?|axial|radial|tangential`

// These match a name as it is written.
var (
	timeName = regexp.MustCompile(`(?i)^\W*(?:t|(?:date|elapsed|rel|relative|abs|absolute)?[ _]?time(?:[ _]?stamp)?` +
		`|zeit|temps|tiempo)\s*(?:[(\[/_].*)?$`)
	tagName = regexp.MustCompile(`(?i)^(?:(?:sensor|device|node|channel|axis|tag)[ _]?(?:id|name|no|number)?|id)$`)
)

// These match its words.
var (
	accelerationName = regexp.MustCompile(`\b(?:acc|acc[xyz]|ac+el\w*|vib\w*|a ?[xyz]` +
		`|[xyz]acc\w*|g (?:f[xyz]|force))\b` +
		`|^(?:data |values )?(?:` + axisWords + `)(?: axis| data| values)?$`)
	otherName = regexp.MustCompile(`\b(?:temp|temperat\w+|humid\w*|pressure|gyro?[xyz]?|gyroscope|angular|angle` +
		`|w ?[xyz]|omega|rot ?[xyz]|rpm|speed|tach\w*|encoder|keyphasor|trigger|torque|load|current` +
		`|batt\w*|vel|velocity|disp|displacement|position|strain|mic|microphone|sound|acoustic|label|status)\b` +
		`|(?:^|[^g] |\wg )force\b`) // but not "g force"
	// derivedName is worked out from the axes, or is a magnetometer's, whose G is gauss.
	derivedName = regexp.MustCompile(`\b(?:mag[xyz]?|magn\w*|abs|absolute|total|norm|resultant|gravity|rms)\b`)

	wordPattern = regexp.MustCompile(`\p{Lu}{2,}\p{Ll}*|\p{Lu}?\p{Ll}+|\p{Lu}`)
)

// wordsOf makes "gyro x" of "GyroX_1 (dps)".
func wordsOf(name string) string {
	name = bracketed.ReplaceAllString(name, " ")
	return strings.ToLower(strings.Join(wordPattern.FindAllString(name, -1), " "))
}
