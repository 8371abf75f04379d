package pipe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"edged/internal/atomicfile"
)

// Ledger is a file that says which recording each of a store's snapshots came from.
// It holds only where each run of them began. The count stays the store's own, so
// the two agree after a power cut, and after a store has gone back to a backup.
type Ledger struct {
	Path string
}

// run is the snapshots from First up to the next run's, or to the store's last.
type run struct {
	First int64 `json:"first_snapshot"`
	// Recording is a fingerprint, or empty for samples that have none.
	Recording string `json:"recording"`
}

// errUnnoted comes with a count that is right. A full disk must not end the watch.
var errUnnoted = errors.New("cannot note which samples the store holds, so a restart may count this recording again")

// enter notes that the snapshots after those stored come from a recording, and returns how
// many of its own the store holds. Any that predate the ledger are taken to be of presumed.
func (l Ledger) enter(recording, presumed string, stored int64) (held int64, err error) {
	runs, err := l.read()
	if errors.Is(err, fs.ErrNotExist) {
		runs, err = []run{{0, presumed}}, nil
	}
	if err != nil {
		return 0, fmt.Errorf("cannot tell which samples the store holds, from %s (%w): mend or remove it", l.Path, err)
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.First >= stored })
	end := stored
	for _, r := range slices.Backward(runs) {
		if recording != "" && r.Recording == recording {
			held += end - r.First
		}
		end = r.First
	}
	runs = append(runs, run{stored, recording})
	runs = slices.CompactFunc(runs, func(a, b run) bool { return a.Recording == b.Recording })
	if err := l.write(runs); err != nil {
		return held, fmt.Errorf("%w: %w", errUnnoted, err)
	}
	return held, nil
}

func (l Ledger) read() (runs []run, err error) {
	data, err := os.ReadFile(l.Path)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &runs)
	return runs, err
}

func (l Ledger) write(runs []run) error {
	data, err := json.Marshal(runs)
	if err != nil {
		return err
	}
	return atomicfile.Write(l.Path, func(draft string) error { return os.WriteFile(draft, data, 0o644) })
}
