package reproduce

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"edged/internal/recording"
	"edged/internal/training/life"
)

// imsFailures holds, by folder, the bearings that failed and their columns.
var imsFailures = map[string]map[string]string{
	"1st_test": {"IMS 1-1": "5,6", "IMS 1-2": "7,8"},
	"2nd_test": {"IMS 2": "1"},
	// The paper leaves set 3 out. Its download unpacks as 4th_test/txt.
	"3rd_test": {"IMS 3": "3"},
	"txt":      {"IMS 3": "3"},
}

// bearings holds the path of each life that ended in failure, by a name such as
// "PRONOSTIA 1_1". It reads each once for each study of it.
type bearings struct {
	paths map[string]string
	read  sync.Map // from a reading to what returns its life
}

type reading struct {
	name  string
	study life.Study
}

func findBearings(folders []string) (*bearings, error) {
	b := &bearings{paths: map[string]string{}}
	for _, folder := range folders {
		dirs, err := recording.Find(folder)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			rec, err := recording.Open(dir, recording.Opts{})
			if err != nil {
				return nil, err
			}
			if dataSet, name, _ := strings.Cut(rec.Name(), " "); dataSet == "IMS" {
				for failure, columns := range imsFailures[strings.ToLower(name)] {
					b.paths[failure] = filepath.Clean(dir) + ":" + columns
				}
			} else if !rec.StopsShort() {
				b.paths[dataSet+" "+strings.TrimPrefix(strings.ToLower(name), "bearing")] = dir
			}
		}
	}
	return b, nil
}

// among returns those of the names that are at hand.
func (b *bearings) among(names ...string) (present []string) {
	for _, name := range names {
		if b.paths[name] != "" {
			present = append(present, name)
		}
	}
	return present
}

func (b *bearings) lives(ctx context.Context, study life.Study, names []string) (all []*life.Life, err error) {
	for _, name := range names {
		read, _ := b.read.LoadOrStore(reading{name, study}, sync.OnceValues(func() ([]*life.Life, error) {
			silent := func(string, int) func(int) { return func(int) {} }
			var warning string
			reader := life.Reader{Study: study, Progress: silent, Warn: func(text string) { warning = text }}
			lives, err := reader.Read(ctx, b.paths[name])
			if err == nil && len(lives) == 0 {
				err = errors.New(warning)
			}
			return lives, err
		}))
		lives, err := read.(func() ([]*life.Life, error))()
		if err != nil {
			return nil, err
		}
		all = append(all, lives...)
	}
	return all, nil
}

func named(dataSet string, numbers ...string) (names []string) {
	for _, number := range numbers {
		names = append(names, dataSet+" "+number)
	}
	return names
}
