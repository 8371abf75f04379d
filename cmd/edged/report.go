package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"edged/diagnosis"
	"edged/internal/atomicfile"
	"edged/internal/report"
)

// reportFlag is shared by replay and analyze.
type reportFlag struct {
	Out string `placeholder:"FILE.html" help:"Also write a report with charts, as one file for any browser."`

	notes report.Notes
}

// checkOut refuses a report that could not be written, before any work is done.
func (f *reportFlag) checkOut(input string) error {
	if f.Out == "" {
		return nil
	}
	existing, err := os.Stat(f.Out)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.cannotWrite(err)
	}
	recording, _ := os.Stat(input) // the reader reports what is wrong with it
	switch ending := strings.ToLower(filepath.Ext(f.Out)); {
	case os.SameFile(existing, recording):
		return fmt.Errorf("--out %s: that is the recording itself; name a new file, such as report.html", f.Out)
	case existing != nil && !existing.Mode().IsRegular():
		return fmt.Errorf("--out %s: that is a folder or a device; name a file, such as report.html", f.Out)
	case ending != ".html" && ending != ".htm":
		// Which also keeps the report off each file of a recording's folder.
		return fmt.Errorf("--out %s: a report's name must end in .html", f.Out)
	}
	probe, err := os.CreateTemp(filepath.Dir(f.Out), ".edged-")
	if err != nil {
		return f.cannotWrite(err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// cannotWrite leaves out the name of a draft.
func (f *reportFlag) cannotWrite(err error) error {
	if ofPath, is := errors.AsType[*fs.PathError](err); is {
		err = ofPath.Err
	}
	return fmt.Errorf("--out %s: cannot write the report: %w", f.Out, err)
}

// noting returns a log whose messages also go into the report.
func (f *reportFlag) noting(log *slog.Logger) *slog.Logger {
	return slog.New(slog.NewMultiHandler(log.Handler(), &f.notes))
}

func (f *reportFlag) source(input string, m diagnosis.Mechanics) report.Source {
	absolute, _ := filepath.Abs(input) // fails only without a working directory
	// With its folder, since a data set's files are only numbered.
	path := cmp.Or(absolute, input)
	name := filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
	return report.Source{Name: name, Mechanics: m, Notes: &f.notes}
}

// writeReport leaves an earlier report in place until the new one is whole.
func (f *reportFlag) writeReport(log *slog.Logger, write func(io.Writer) error) error {
	if f.Out == "" {
		return nil
	}
	err := atomicfile.Write(f.Out, func(draft string) error {
		file, err := os.Create(draft)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	})
	if err != nil {
		return f.cannotWrite(err)
	}
	log.Info(fmt.Sprintf("The report is in %s.", f.Out))
	return nil
}
