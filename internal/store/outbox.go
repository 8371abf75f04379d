package store

import (
	"database/sql"

	"edged/publish"
)

// Pending returns the oldest messages that no broker has acknowledged.
func (s *Store) Pending(limit int) ([]publish.Message, error) {
	scan := func(rows *sql.Rows, m *publish.Message) error {
		return rows.Scan(&m.ID, &m.Bearing, &m.Topic, &m.Payload)
	}
	return collect(s, scan, `SELECT id, bearing, topic, payload FROM outbox ORDER BY id LIMIT ?`, limit)
}

// Acknowledge removes the messages up to and including id from the outbox.
func (s *Store) Acknowledge(id int64) error {
	_, err := s.db.Exec(`DELETE FROM outbox WHERE id <= ?`, id)
	return s.fail(err)
}

// Backlog returns how many messages wait in the outbox.
func (s *Store) Backlog() (count int64, err error) {
	err = s.db.QueryRow(`SELECT count(*) FROM outbox`).Scan(&count)
	return count, s.fail(err)
}
