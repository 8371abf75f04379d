// Package atomicfile replaces files in one step that outlasts a power cut.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// DraftSuffix ends the name of a file that is not yet whole.
const DraftSuffix = ".part"

// Write has write make a draft, and then puts that at path. The draft goes by its name,
// so that SQLite can write it.
func Write(path string, write func(draft string) error) error {
	draft := path + DraftSuffix
	_ = os.Remove(draft) // an earlier run's; write reports what is still in the way
	defer os.Remove(draft)
	if err := write(draft); err != nil {
		return err
	}
	if err := sync(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return sync(filepath.Dir(path))
}

// WriteForOwner is Write for a file that the folder's owner must be able to use, even if root makes it.
func WriteForOwner(path string, write func(draft string) error) error {
	return Write(path, func(draft string) error {
		if err := write(draft); err != nil || os.Geteuid() != 0 {
			return err
		}
		folder, err := os.Stat(filepath.Dir(path))
		if err != nil {
			return err
		}
		owner := folder.Sys().(*syscall.Stat_t)
		return os.Chown(draft, int(owner.Uid), int(owner.Gid))
	})
}

func sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
