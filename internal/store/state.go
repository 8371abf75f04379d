package store

import (
	"bytes"
	"compress/zlib"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"edged/infer/modelinput"
	"edged/internal/monitor"
)

// Saved is a bearing as it was last stored.
type Saved struct {
	// Setup says how the bearing was sampled; its baselines are valid for no other.
	Setup string
	State monitor.State
}

// packer turns states into rows. A state is most of what a snapshot writes, so it
// is compressed, and its dormant parts, such as the baselines, are written only when they change.
type packer struct {
	writer *zlib.Writer
	// dormant holds those parts' JSON as it is on the disk.
	dormant map[string][]byte
}

func (p *packer) compress(text []byte) []byte {
	var packed bytes.Buffer
	if p.writer == nil {
		// Digits do not repeat, so looking for matches would only cost time.
		p.writer, _ = zlib.NewWriterLevel(nil, zlib.HuffmanOnly) // fails only for an unknown level
	}
	p.writer.Reset(&packed)
	_, _ = p.writer.Write(text) // a buffer takes all
	_ = p.writer.Close()
	// SQLite rewrites a row in place only if its size is the same. Otherwise it would
	// wander through the free pages, and each would be written again at a checkpoint.
	const sizeStep = 2048
	return append(packed.Bytes(), make([]byte, sizeStep-packed.Len()%sizeStep)...)
}

// packed is a state ready to be written.
type packed struct {
	setup          string
	life           int
	state, dormant []byte
}

// swapDormant trades the parts of two states that seldom change.
func swapDormant(a, b *monitor.State) {
	a.Health.Baselines, b.Health.Baselines = b.Health.Baselines, a.Health.Baselines
	a.Memory.Carried, b.Memory.Carried = b.Memory.Carried, a.Memory.Carried
	ta, tb := &a.Memory.Trace, &b.Memory.Trace
	ta.Initial, ta.ToOnset, tb.Initial, tb.ToOnset = tb.Initial, tb.ToOnset, ta.Initial, ta.ToOnset
}

func (p *packer) pack(e Entry) (packed, error) {
	active, rest := *e.State, monitor.State{}
	swapDormant(&active, &rest)
	state, stateErr := json.Marshal(versioned(&active))
	dormant, dormantErr := json.Marshal(&rest)
	return packed{e.Setup, active.Life, p.compress(state), dormant}, errors.Join(stateErr, dormantErr)
}

func (p *packer) write(w *writer, bearing string, state packed) {
	w.exec(`INSERT INTO bearings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET setup = ?2, life = ?3, state = ?4`,
		bearing, state.setup, state.life, state.state)
	if !bytes.Equal(state.dormant, p.dormant[bearing]) {
		w.exec(`REPLACE INTO dormant VALUES (?, ?)`, bearing, p.compress(state.dormant))
	}
}

func decompress(blob []byte) ([]byte, error) {
	reader, err := zlib.NewReader(bytes.NewReader(blob))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader) // to its end, where the checksum is
}

// Load returns a bearing, or nil if the store has never seen it.
func (s *Store) Load(bearing string) (*Saved, error) {
	return locked(s, func() (*Saved, error) {
		saved, err := s.load(bearing)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		}
		return saved, err
	})
}

func (s *Store) load(bearing string) (*Saved, error) {
	var saved Saved
	var state, dormant []byte
	err := s.db.QueryRow(`SELECT setup, state, parts FROM bearings LEFT JOIN dormant ON bearing = name WHERE name = ?`,
		bearing).Scan(&saved.Setup, &state, &dormant)
	if err != nil {
		return nil, err
	}
	// Only a wrong checksum is damage. What passes it is as some edged wrote it.
	state, stateErr := decompress(state)
	dormant, dormantErr := decompress(dormant)
	if err := errors.Join(stateErr, dormantErr); err != nil {
		return nil, fmt.Errorf("%w: the state of %s: %w", errDamaged, bearing, err)
	}
	saved.State, err = decodeState(bearing, saved.Setup, state, dormant)
	return &saved, err
}

func (s *Store) bearings() ([]string, error) {
	return column[string](s.db, `SELECT name FROM bearings ORDER BY name`)
}

// loadAll reads back every bearing, by its name.
func (s *Store) loadAll() (map[string]*Saved, error) {
	names, err := s.bearings()
	all := map[string]*Saved{}
	for i := 0; err == nil && i < len(names); i++ {
		all[names[i]], err = s.load(names[i])
	}
	return all, err
}

// Steps returns the closed model steps of a life.
func (s *Store) Steps(bearing string, life int) ([][]float32, error) {
	return locked(s, func() ([][]float32, error) {
		steps, err := s.steps(bearing, life)
		for _, c := range s.buffer.changes {
			for _, step := range c.steps {
				if step.bearing == bearing && step.life == life {
					steps = append(steps, step.input)
				}
			}
		}
		return steps, err
	})
}

func (s *Store) steps(bearing string, life int) (steps [][]float32, err error) {
	const query = `SELECT input FROM steps WHERE bearing = ? AND life = ? ORDER BY seq`
	blobs, err := column[[]byte](s.db, query, bearing, life)
	for _, blob := range blobs {
		steps = append(steps, unpack(blob))
	}
	return steps, err
}

// pack returns values as little-endian float32, or NULL for none.
func pack[T float32 | float64](values []T) any {
	if values == nil {
		return nil
	}
	singles := modelinput.Convert[float32](values)
	blob, _ := binary.Append(nil, binary.LittleEndian, singles) // fails only for other types
	return blob
}

func unpack(blob []byte) []float32 {
	values := make([]float32, len(blob)/4)
	_, _ = binary.Decode(blob, binary.LittleEndian, values) // it fits
	return values
}

// Latest returns a bearing's newest reading as JSON, or nil before its first.
func (s *Store) Latest(bearing string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest[bearing]
}

func (s *Store) newestReading(bearing string) ([]byte, error) {
	// After a rename, it goes out as the new name's latest.
	found, err := column[[]byte](s.db,
		`SELECT iif(json_valid(reading), json_replace(reading, '$.bearing', bearing), reading)
		FROM history WHERE bearing = ? ORDER BY seq DESC LIMIT 1`, bearing)
	if len(found) == 0 {
		return nil, err
	}
	if !json.Valid(found[0]) {
		return nil, fmt.Errorf("%w: the newest reading of %s is no JSON", errDamaged, bearing)
	}
	return found[0], err
}
