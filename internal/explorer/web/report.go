package web

import (
	"crypto/sha256"
	_ "embed" // for the template
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/explorer"
)

//go:embed report.html
var reportPage string

var (
	relativeImport = regexp.MustCompile(`from "\.\.?/(?:third_party/)?`)
	relativeURL    = regexp.MustCompile(`url\("\.\./([^"]+)"\)`)
)

// WriteReport writes the explorer's pages and a digest as one file, which loads nothing else.
func WriteReport(out io.Writer, digest *explorer.Digest) error {
	page, err := template.New("report").Parse(reportPage)
	if err != nil {
		return err
	}
	// Each module becomes a data URL, which an import map gives its name.
	imports := map[string]string{}
	for _, name := range assetNames("*/*.js") {
		imports[path.Base(name)] = dataURL(name, relativeImport.ReplaceAll(asset(name), []byte(`from "`)))
	}
	importMap, err := json.Marshal(map[string]map[string]string{"imports": imports})
	if err != nil {
		return err
	}
	var licences strings.Builder
	for _, name := range assetNames("third_party/*.txt") {
		licences.Write(asset(name))
	}
	const start = `import "main.js";`
	style := inlineStyle()
	return page.Execute(out, struct {
		Digest           *explorer.Digest
		Policy, Licences string
		Icon             template.URL
		// Head is made of our own files alone.
		Head template.HTML
	}{
		Digest: digest, Licences: licences.String(), Icon: template.URL(dataURL("icon.svg", asset("assets/icon.svg"))),
		Policy: lockedDown + "; font-src data:; img-src data:; style-src " + hashSource(style) + "; script-src data: " + hashSource(string(importMap)) + " " + hashSource(start),
		Head:   template.HTML("<style>" + style + "</style>\n<script type=\"importmap\">" + string(importMap) + "</script>\n<script type=\"module\">" + start + "</script>"),
	})
}

// inlineStyle joins the style sheets, with their fonts in them. Browsers hash it with Unix line endings.
func inlineStyle() string {
	var style strings.Builder
	for _, name := range assetNames("css/*.css") {
		style.Write(asset(name))
	}
	return relativeURL.ReplaceAllStringFunc(strings.ReplaceAll(style.String(), "\r\n", "\n"), func(match string) string {
		name := "assets/" + relativeURL.FindStringSubmatch(match)[1]
		return `url("` + dataURL(name, asset(name)) + `")`
	})
}

func dataURL(name string, content []byte) string {
	return "data:" + strings.ReplaceAll(mediaTypes[path.Ext(name)], " ", "") + ";base64," + base64.StdEncoding.EncodeToString(content)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
