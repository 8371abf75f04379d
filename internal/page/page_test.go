package page

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
)

func TestAFullGateRefusesAndOpensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, idle := make(gate, 1), func() error { return nil }
		refused, _ := errors.AsType[refusal](g.pass(func() error { return g.pass(idle) }))
		if err := g.pass(idle); refused.code != http.StatusServiceUnavailable || err != nil {
			t.Errorf("%v, and then %v", refused, err)
		}
	})
}
