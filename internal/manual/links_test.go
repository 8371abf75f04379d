// Package manual holds the tests of the README and the pages under docs.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../..")

	fencedCode  = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	pageName    = regexp.MustCompile(`\bdocs/[\w/-]+\.md\b`)

	// The fixtures of earlier releases, and what the build makes.
	skippedFolders = []string{"testdata", "bin", "lib", "dist"}
	textExtensions = []string{"", ".go", ".js", ".py", ".toml", ".conf", ".service", ".json", ".yml", ".md"}
)

func TestLinksAndTheirAnchorsResolve(t *testing.T) {
	for _, page := range filesWith(t, ".md") {
		for _, found := range link.FindAllStringSubmatch(prose(t, page), -1) {
			if strings.Contains(found[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(found[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s: %v", page, found[1], err)
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, found[1])
			}
		}
	}
}

// Error messages, comments, example configs and the units all name pages.
func TestPagesThatOtherFilesNameExist(t *testing.T) {
	for _, file := range filesWith(t, textExtensions...) {
		for _, page := range pageName.FindAllString(read(t, file), -1) {
			if _, err := fs.Stat(repository, page); err != nil {
				t.Errorf("%s names %s: %v", file, page, err)
			}
		}
	}
}

// anchors returns those that GitHub gives a page's headings.
func anchors(text string) []string {
	var names []string
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(found[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func filesWith(t *testing.T, extensions ...string) []string {
	t.Helper()
	var files []string
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		skipped := strings.HasPrefix(entry.Name(), ".") || slices.Contains(skippedFolders, entry.Name())
		if skipped && entry.IsDir() {
			return fs.SkipDir
		}
		if entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(name)) {
			files = append(files, name)
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func prose(t *testing.T, page string) string {
	t.Helper()
	return fencedCode.ReplaceAllString(read(t, page), "")
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
