// Command evidence passes its input on, and writes each table in it to the page that has a table of that name.
// In both, a table stands between the lines "<!-- table NAME -->" and "<!-- end -->".
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

var (
	table  = regexp.MustCompile(`(?s)<!-- table ([\w-]+) -->\n.*?<!-- end -->`)
	indent = regexp.MustCompile(`(?m)^[ \t]+`)
)

func main() {
	if err := run(os.Stdin, os.Stdout, "docs/evidence"); err != nil {
		fmt.Fprintln(os.Stderr, "evidence:", err)
		os.Exit(1)
	}
}

func run(in io.Reader, out io.Writer, folder string) error {
	printed, err := io.ReadAll(io.TeeReader(in, out))
	if err != nil {
		return err
	}
	pages, err := filepath.Glob(filepath.Join(folder, "*.md"))
	if err != nil {
		return err
	}
	for _, found := range table.FindAllSubmatch(printed, -1) {
		if err := write(pages, string(found[1]), indent.ReplaceAll(found[0], nil)); err != nil {
			return err
		}
	}
	return nil
}

func write(pages []string, name string, measured []byte) error {
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			return err
		}
		for _, found := range table.FindAllSubmatch(text, -1) {
			if string(found[1]) == name {
				return os.WriteFile(page, bytes.Replace(text, found[0], measured, 1), 0o644)
			}
		}
	}
	return fmt.Errorf("no page has a table named %s", name)
}
