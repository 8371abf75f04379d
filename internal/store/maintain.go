package store

// checkpointPages is the length of the write-ahead log at which Maintain empties it.
const checkpointPages = 3000

// Maintain does the slow work that commits have left: the state backup and the log's checkpoint.
// No commit depends on it to outlast a power cut, so call it once the readings are on their way.
func (s *Store) Maintain() {
	if s.stateBackupIsDue() {
		err := s.writeStateBackup() // without the lock, which the publisher needs to send an alarm
		s.mu.Lock()
		s.noteStateBackup(err)
		s.mu.Unlock()
	}
	s.checkpointIfDue()
}

func (s *Store) stateBackupIsDue() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trouble == nil && s.snapshots >= s.stateBackupDue
}

// checkpointIfDue drops its errors, as SQLite's own does: the log stays whole, and a commit reports the disk.
func (s *Store) checkpointIfDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opts.Dir == "" || s.trouble != nil {
		return
	}
	var busy, pages, moved int
	err := s.db.QueryRow(`PRAGMA wal_checkpoint(NOOP)`).Scan(&busy, &pages, &moved)
	if err == nil && pages >= checkpointPages {
		_, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`)
	}
}
