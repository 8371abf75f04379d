// Package report writes one recording's analysis, or a replayed life, as one HTML file that needs no network.
// Its size does not depend on the recording's length. The charts are those of the status page.
package report

import (
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"edged/internal/web"
)

//go:embed assets
var assets embed.FS

// write makes a document in which a module draws the data. The summary is for viewers that run no script.
func write(out io.Writer, module, title, summary string, data any) error {
	// encoding/json escapes "<", so no text can end the script element that holds it.
	dataText, err := json.Marshal(data)
	if err != nil {
		return err
	}
	own, _ := fs.Sub(assets, "assets") // the name is valid
	imports, err := json.Marshal(importMap(web.Assets(), own))
	if err != nil {
		return err
	}
	style := embedded(web.Assets(), "uplot/uPlot.min.css") + embedded(web.Assets(), "style.css")
	style += embedded(own, "report.css")
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(title),
		"{{summary}}", html.EscapeString(summary),
		"{{icon}}", dataURL("image/svg+xml", embedded(web.Assets(), "icon.svg")),
		"{{style}}", style,
		"{{licence}}", embedded(web.Assets(), "uplot/LICENSE"),
		"{{uplot}}", dataURL("text/javascript", embedded(web.Assets(), "uplot/uPlot.iife.min.js")),
		"{{imports}}", string(imports),
		"{{data}}", string(dataText),
		"{{module}}", module,
	).WriteString(out, embedded(own, "report.html"))
	return err
}

// importFolder matches up to a module's name. A data URL has no folder, so its imports go by name alone.
var importFolder = regexp.MustCompile(`from '\./(?:web/)?`)

func importMap(folders ...fs.FS) map[string]any {
	modules := map[string]string{}
	for _, folder := range folders {
		names, _ := fs.Glob(folder, "*.js") // the pattern is valid
		for _, name := range names {
			modules[name] = dataURL("text/javascript", importFolder.ReplaceAllString(embedded(folder, name), "from '"))
		}
	}
	return map[string]any{"imports": modules}
}

func embedded(folder fs.FS, name string) string {
	content, _ := fs.ReadFile(folder, name) // it is built in
	return string(content)
}

func dataURL(mediaType, content string) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString([]byte(content))
}
