package waveform

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"edged/internal/atomicfile"
	"edged/internal/naming"
	"edged/internal/recording"
)

// leftFreeBytes of a disk that is filling up are the store's.
const leftFreeBytes = 8 << 20

// archive is the files. Only the writer uses it.
type archive struct {
	stateDir string
	budget   int64
}

// Rename moves a bearing's captures to its new name, unless that has some already.
func Rename(stateDir, from, to string) error {
	err := os.Rename(filepath.Join(stateDir, Folder, from), filepath.Join(stateDir, Folder, to))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// shelves lists every bearing's captures. lives holds the present life of those that are watched.
func (a archive) shelves(lives map[string]int) (all []*shelf, err error) {
	folders, err := os.ReadDir(filepath.Join(a.stateDir, Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, folder := range folders {
		if !folder.IsDir() || naming.Check(folder.Name()) != nil {
			continue
		}
		captures, err := List(a.stateDir, folder.Name())
		if err != nil {
			return nil, err
		}
		all = append(all, &shelf{captures, lives[folder.Name()]})
	}
	return all, err
}

func (a archive) makeRoom(incoming int64, lives map[string]int) error {
	shelves, err := a.shelves(lives)
	for _, c := range evict(shelves, incoming, a.budget) {
		err = errors.Join(err, os.Remove(c.Path))
	}
	return err
}

// tidy removes what a power cut left half written, and what a lowered budget has no room for.
func (a archive) tidy(lives map[string]int) (err error) {
	dir := filepath.Join(a.stateDir, Folder)
	drafts, _ := fs.Glob(os.DirFS(dir), "*/*.wav"+atomicfile.DraftSuffix) // the pattern is valid
	for _, draft := range drafts {
		err = errors.Join(err, os.Remove(filepath.Join(dir, draft)))
	}
	return errors.Join(err, a.makeRoom(0, lives))
}

// add numbers and writes a capture. Room is made first, so that the budget holds at every moment.
func (a archive) add(c Capture, w recording.Waveform, comment string, lives map[string]int) (Capture, error) {
	earlier, err := List(a.stateDir, c.Bearing)
	if err != nil {
		return c, err
	}
	c.number = 1
	if len(earlier) > 0 {
		c.number += earlier[len(earlier)-1].number
	}
	size, write := recording.EncodeWAV(w, comment)
	c.File, c.Bytes = c.name(), size
	c.Path = filepath.Join(a.stateDir, Folder, c.Bearing, c.File)
	if err := a.makeRoom(size, lives); err != nil {
		return c, err
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(a.stateDir, &disk); err != nil {
		return c, err
	}
	if free := float64(disk.Bavail) * float64(disk.Bsize); free < float64(size+leftFreeBytes) {
		return c, fmt.Errorf("the disk of %s is nearly full, and its last %.1f MB are left to the store",
			a.stateDir, free/1e6)
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o750); err != nil {
		return c, err
	}
	return c, atomicfile.Write(c.Path, func(draft string) error {
		f, err := os.Create(draft)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	})
}
