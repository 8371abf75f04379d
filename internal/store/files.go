package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrInUse means that another process holds the state folder.
var ErrInUse = errors.New("another edged is using it: stop that one, or use another state folder")

func lockFolder(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrInUse
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

// setAside moves those of the files that exist to a new, numbered folder in dir,
// and returns that, or "" if there were none.
func setAside(dir, reason string, names ...string) (aside string, err error) {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			continue
		}
		for number := 1; aside == ""; number++ {
			folder := filepath.Join(dir, fmt.Sprintf("%s-%d", reason, number))
			if err := os.Mkdir(folder, 0o750); err == nil {
				aside = folder
			} else if !errors.Is(err, fs.ErrExist) {
				return "", err
			}
		}
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)); err != nil {
			return aside, err
		}
	}
	return aside, nil
}

// storeFiles are a store's, the database first: a log without it is never read.
var storeFiles = []string{FileName, FileName + "-wal", FileName + "-shm"}
