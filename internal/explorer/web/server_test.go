package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/explorer/web"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

func newServer(t *testing.T, opts explorer.Options) *web.Server {
	t.Helper()
	server, err := web.NewServer(opts, []string{"Lineage.test"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

func scannedShop(t *testing.T) explorer.Options {
	t.Helper()
	opts := explorer.Options{Root: "../../../fixtures/shop", GraphPath: filepath.Join(t.TempDir(), "graph.db")}
	scantest.Scan(t, opts.Root, opts.GraphPath)
	return opts
}

func rescan(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	scantest.Write(t, dir, files)
	if _, err := scan.Run(t.Context(), scan.Options{Dir: dir}); err != nil {
		t.Fatal(err)
	}
}

// ask hands a request such as "GET /api/status" straight to the server. headers are pairs of a name and a value.
func ask(server *web.Server, request, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	for {
		r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
		r.Host = "localhost:8080"
		for i := 0; i < len(headers); i += 2 {
			r.Header.Set(headers[i], headers[i+1])
			if headers[i] == "Host" {
				r.Host = headers[i+1]
			}
		}
		server.ServeHTTP(w, r)
		if w.Code != http.StatusAccepted {
			return w
		}
	}
}

func expect(t *testing.T, w *httptest.ResponseRecorder, what string, status int, text string) {
	t.Helper()
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		t.Errorf("%s: got %d %.300s, want %d with %s", what, w.Code, w.Body, status, text)
	}
}

func TestAPI(t *testing.T) {
	server := newServer(t, scannedShop(t))
	for _, c := range []struct {
		request, body string
		status        int
		text          string
	}{
		{"GET /api/status", "", 200, `"roles":["analyst","dpo","support"]`},
		{"GET /api/databases?q=dim", "", 200, `{"total":1,"items":[{"name":"dim","kind":"table","tables":{"total":2,"items":["dim.products","dim.regions"]}}]}`},
		{"GET /api/search?q=win_b&limit=1", "", 200, `"items":[{"kind":"table","name":"ads.win_back"`},
		{"GET /api/graph?name=DWD.users.tel&direction=up&depth=0", "", 200, `"column":{"table":"dwd.users","column":"tel"}`},
		{"GET /api/graph?name=dim.regions&depth=0&expand=down:dim.regions", "", 200, `"name":"ads.sales_report"`},
		{"GET /api/graph?name=ods.users.is_test", "", 200, `"edges":[]`},
		{"GET /api/graph?name=ods.users.is_test&mode=affect", "", 200, `"to":{"table":"dwd.users"},"kind":"filter"`},
		{"GET /api/source?file=reports/top_buyers.sql&line=2", "", 200, `"marked":"FROM dwd.orders o"`},
		{"GET /api/tags", "", 200, `"name":"pii.phone","names":5`},
		{"GET /api/tagged?tag=pii.name&offset=9", "", 200, `{"total":3,"items":[]}`},
		{"GET /api/ttl?q=ods.orders", "", 200, `"because":{"file":"jobs/dwd/orders.sql","line":12,"scanned":true,`},
		{"GET /api/ttl?q=ods.orders", "", 200, `"retention_days":90,"saved_days":80`},
		{"GET /api/tables?kind=consumer", "", 200, `"name":"consumer.revenue_board","kind":"consumer"`},
		{"GET /api/tables?kind=nope", "", 400, "no kind"},
		{"GET /api/owners?q=crm", "", 200, `{"name":"@shop/crm","tables":2}`},
		{"GET /api/unused?kind=columns&q=dim.products", "", 200, `"with":["brand","list_price"]`},
		{"GET /api/unused?kind=nope", "", 400, "no kind"},
		{"GET /api/proposals", "", 200, `{"yaml":""}`},
		{"GET /api/coverage", "", 200, `{"causes":[],"total":0,"items":[]}`},
		{"POST /api/playground", `{"sql":"SELECT tel FROM dwd.users","role":"support"}`, 200, `"allowed":false`},

		{"GET /api/graph?name=dwd.user", "", 404, "did you mean dwd.users"},
		{"GET /api/graph?depth=11", "", 400, "depth must be a whole number from 0 to 10"},
		{"GET /api/graph?mode=all", "", 400, "mode must be one of origin, affect"},
		{"GET /api/graph?expand=dwd.users", "", 400, "up:TABLE"},
		{"GET /api/graph?" + strings.Repeat("expand=up:a.b&", 51), "", 400, "at most 50"},
		{"GET /api/search?q=a&limit=0", "", 400, "limit must be"},
		{"GET /api/search?q=" + strings.Repeat("a", 3000), "", 400, "q is longer"},
		{"GET /api/source?file=.bloodline/graph.db", "", 404, "not among the files"},
		{"GET /api/nothing", "", 404, `{"error":`},
		{"POST /api/playground", `{"sql":"SELECT 1","rol":"x"}`, 400, "unknown field"},
		{"POST /api/playground", "SELECT 1", 400, "must be JSON"},
		{"POST /api/playground", strings.Repeat(" ", 300_000), 413, "larger than 256 KB"},
		{"DELETE /api/graph", "", 405, ""},
		{"PUT /", "", 405, ""},
		{"GET /bloodline.yaml", "", 404, ""},
		{"GET /assets/js/", "", 404, ""},
	} {
		w := ask(server, c.request, c.body)
		expect(t, w, fmt.Sprintf("%.80s", c.request), c.status, c.text)
		if c.status == 200 && (!json.Valid(w.Body.Bytes()) || w.Header().Get("Content-Type") != "application/json") {
			t.Errorf("%s: not JSON", c.request)
		}
	}
}

func TestOtherSitesAreTurnedAway(t *testing.T) {
	server := newServer(t, scannedShop(t))
	for host, status := range map[string]int{
		"localhost": 200, "LOCALHOST.:1": 200, "127.0.0.1:8080": 200, "[::1]:8080": 200, "lineage.test:80": 200,
		"other.test": 403, "localhost.other.test": 403, "127.0.0.1.other.test:8080": 403, "": 403,
	} {
		for _, request := range []string{"GET /", "GET /api/status"} {
			w := ask(server, request, "", "Host", host)
			expect(t, w, host, status, "")
			if !strings.Contains(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				t.Errorf("%s: no content security policy", request)
			}
		}
	}
	expect(t, ask(server, "POST /api/playground", `{"sql":""}`, "Origin", "http://other.test"), "another origin", 403, "cross-origin")
	expect(t, ask(server, "POST /api/playground", `{"sql":""}`, "Origin", "http://localhost:8080"), "our own", 200, "")
}

func TestNewScansAndSettingsArePickedUp(t *testing.T) {
	dir := t.TempDir()
	rescan(t, dir, map[string]string{"a.sql": "CREATE TABLE a.t (id INT);"})
	server := newServer(t, explorer.Options{Root: dir})
	expect(t, ask(server, "GET /api/graph?name=a.u", ""), "before", 404, "")

	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 20 {
				expect(t, ask(server, "GET /api/graph?name=a.t.id", ""), "during a scan", 200, `"name":"a.t"`)
			}
		})
	}
	rescan(t, dir, map[string]string{"b.sql": "CREATE TABLE a.u AS SELECT id FROM a.t;"})
	readers.Wait()
	expect(t, ask(server, "GET /api/graph?name=a.u", ""), "after", 200, `"name":"a.t"`)

	scantest.Write(t, dir, map[string]string{"bloodline.yaml": "tags: {key: {columns: [a.t.id]}}\nmasks: [{tag: key, method: nullify}]"})
	expect(t, ask(server, "GET /api/tagged?tag=key", ""), "a new tag", 200, `"name":"a.u.id"`)
	const trial = `{"sql":"SELECT id FROM a.u"}`
	expect(t, ask(server, "POST /api/playground", trial), "a fresh graph", 200, `"refused":false`)

	scantest.Write(t, dir, map[string]string{"c.sql": "CREATE TABLE a.v AS SELECT id FROM a.t;"})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if strings.Contains(ask(server, "GET /api/status", "").Body.String(), "c.sql is new") {
			break
		}
	}
	expect(t, ask(server, "POST /api/playground", trial), "a stale graph", 200, `"refused":true`)

	scantest.Write(t, dir, map[string]string{"bloodline.yaml": "tagz: {}"})
	expect(t, ask(server, "GET /api/status", ""), "a broken configuration", 500, "bloodline.yaml:1")
	scantest.Write(t, dir, map[string]string{"bloodline.yaml": ""})
	expect(t, ask(server, "GET /api/status", ""), "mended", 200, `"tables":2`)
	if err := os.RemoveAll(filepath.Join(dir, ".bloodline")); err != nil {
		t.Fatal(err)
	}
	expect(t, ask(server, "GET /api/status", ""), "no graph", 503, "bloodline scan")
	rescan(t, dir, nil)
	expect(t, ask(server, "GET /api/status", ""), "scanned afresh", 200, `"tables":3`)
}

// listen serves on a free port of the loopback address until the test ends, and gives the URL.
func listen(t *testing.T, opts explorer.Options) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	server, ended := newServer(t, opts), make(chan error)
	go func() { ended <- server.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return "http://" + listener.Addr().String() + "/"
}

func TestThePageAndWhatItLinksAreServed(t *testing.T) {
	url := listen(t, scannedShop(t))
	get := func(path string) string {
		response, err := http.Get(url + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") == "" {
			t.Errorf("%s: %s, %v", path, response.Status, err)
		}
		return string(body)
	}
	links := regexp.MustCompile(`(?:href|src)="(assets/[^"]+)"`).FindAllStringSubmatch(get(""), -1)
	if len(links) != 5 {
		t.Errorf("the page links %v", links)
	}
	for _, link := range links {
		get(link[1])
	}
}

// Every route and every field is frozen, so each must be in the manual.
func TestTheAPIIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/explorer.md")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("../*.go")
	frozen := regexp.MustCompile(`json:"([a-z_]+)|"(?:GET|POST) (/api/[a-z]+)`)
	for _, file := range append(files, "api.go") {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range frozen.FindAllStringSubmatch(string(source), -1) {
			if name := match[1] + match[2]; !regexp.MustCompile(`[{ `+"`]"+name+`\??[,:}`+"`]").Match(manual) && filepath.Base(file) != "digest.go" {
				t.Errorf("%s: %s is not in docs/explorer.md", file, name)
			}
		}
	}
}
