package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed assets/index.html assets/icon.svg assets/css assets/js/*.js assets/third_party/*.js assets/third_party/*.woff2 assets/third_party/*.txt
var assets embed.FS

// mediaTypes are spelt out, since the system's table may be wrong or missing.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".txt": "text/plain; charset=utf-8", ".svg": "image/svg+xml", ".woff2": "font/woff2",
}

// asset reads a file that is known to be embedded.
func asset(name string) []byte {
	content, err := assets.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return content
}

// assetNames lists the embedded files that match a pattern below assets/.
func assetNames(pattern string) []string {
	names, _ := fs.Glob(assets, "assets/"+pattern) // the patterns are constants
	return names
}

func routeAssets(mux *http.ServeMux) {
	serve := func(pattern, name string) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaTypes[path.Ext(name)])
			_, _ = w.Write(asset(name)) // the client has gone
		})
	}
	serve("/{$}", "assets/index.html")
	for _, name := range append(assetNames("*/*"), "assets/icon.svg") {
		serve("/"+name, name)
	}
}
