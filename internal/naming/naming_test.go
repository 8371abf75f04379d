package naming

import "testing"

func TestNamesStayInsideTheirTopicLevel(t *testing.T) {
	for name, good := range map[string]bool{"rig-1": true, "Süd_2.a": true, "": false, "a/b": false, "a+": false,
		"#": false, "$SYS": false, "a\n": false} {
		if err := Check(name); (err == nil) != good {
			t.Errorf("%q: %v", name, err)
		}
	}
}
