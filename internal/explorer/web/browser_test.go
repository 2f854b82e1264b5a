//go:build engines

package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// The keys, as WebDriver has them.
const (
	keyTab     = "\uE004"
	keyEnter   = "\uE006"
	keyControl = "\uE009"
	keyEscape  = "\uE00C"
	keyLeft    = "\uE012"
	keyUp      = "\uE013"
	keyDown    = "\uE015"
)

// tab is a page, at first of laptop size. Anything in its console fails the test.
type tab struct {
	*testing.T
	browser *browser
	context string
}

// newTab opens a tab. A browser's tests share one, since a new one takes longer than most tests do.
func newTab(t *testing.T, b *browser) *tab {
	t.Helper()
	var created struct{ Context string }
	b.call(t, "browsingContext.create", object{"type": "tab"}, &created)
	return &tab{T: t, browser: b, context: created.Context}
}

// run runs a test in the tab.
func (p *tab) run(name string, test func(*tab)) {
	p.Run(name, func(t *testing.T) {
		own := &tab{T: t, browser: p.browser, context: p.context}
		defer func() {
			own.send("browsingContext.navigate", object{"url": "about:blank", "wait": "complete"}, nil)
			for _, text := range p.browser.console {
				t.Errorf("in the console: %.500s", text)
			}
			p.browser.console = nil
		}()
		own.resize(1366, 768)
		test(own)
	})
}

func (p *tab) send(method string, params object, result any) {
	p.Helper()
	params["context"] = p.context
	p.browser.call(p.T, method, params, result)
}

// open loads a URL afresh.
func (p *tab) open(url string) {
	p.Helper()
	if page, _, _ := strings.Cut(url, "#"); strings.HasPrefix(p.eval("location.href"), page) {
		p.send("browsingContext.navigate", object{"url": "about:blank", "wait": "complete"}, nil)
	}
	p.send("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
	p.settle()
}

func (p *tab) reload() {
	p.Helper()
	p.send("browsingContext.reload", object{"wait": "complete"}, nil)
	p.settle()
}

func (p *tab) resize(width, height int) {
	p.Helper()
	p.send("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
}

// eval gives the value of an expression as text. In it, all(selector) lists elements, one(selector) gives the first, and texts(selector) joins their text.
func (p *tab) eval(expression string) string {
	p.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	p.browser.call(p.T, "script.evaluate", object{"target": object{"context": p.context}, "awaitPromise": true, "expression": `(async () => {
		const all = (selector) => [...document.querySelectorAll(selector)];
		const one = (selector) => document.querySelector(selector);
		const texts = (selector) => all(selector).map((e) => e.textContent).join("|");
		return String(await (` + expression + `));
	})()`}, &answer)
	if answer.ExceptionDetails != nil {
		p.Fatalf("%.200s: %s", expression, answer.ExceptionDetails.Text)
	}
	return answer.Result.Value
}

// await waits for an expression's value to be accepted, and gives it.
func (p *tab) await(expression, wanted string, accept func(string) bool) string {
	p.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		got := p.eval(expression)
		if accept(got) {
			return got
		}
		if time.Now().After(deadline) {
			p.Fatalf("%.300s at %.300s:\n got %.500s\nwant %s", expression, p.eval("location.hash"), got, wanted)
		}
	}
}

// until waits for an expression to have a value.
func (p *tab) until(expression, want string) {
	p.Helper()
	p.await(expression, want, func(got string) bool { return got == want })
}

// settle waits until the page has caught up with its URL.
func (p *tab) settle() {
	p.Helper()
	p.until(`new Promise(requestAnimationFrame).then(() => one("main")?.ariaBusy)`, "false")
}

func (p *tab) shows(selector, want string) {
	p.Helper()
	p.until(fmt.Sprintf("texts(%q)", selector), want)
}

func (p *tab) mentions(selector, text string) {
	p.Helper()
	p.await(fmt.Sprintf("texts(%q)", selector), text, func(got string) bool { return strings.Contains(got, text) })
}

// click uses the mouse, and only once nothing covers the element.
func (p *tab) click(selector string) {
	p.Helper()
	spot := p.await(fmt.Sprintf(`all(%q).slice(0, 1).map((e) => {
		if (!e.closest(".viewport")) e.scrollIntoView({ block: "nearest" });
		const box = e.getClientRects()[0];
		const at = e instanceof SVGPathElement ? DOMPoint.fromPoint(e.getPointAtLength(e.getTotalLength() / 2)).matrixTransform(e.getScreenCTM())
			: { x: box.x + box.width / 2, y: box.y + box.height / 2 };
		return (e.closest("g") ?? e).contains(document.elementFromPoint(at.x, at.y)) ? Math.round(at.x) + " " + Math.round(at.y) : "";
	})`, selector), "a spot that nothing covers", func(got string) bool { return got != "" })
	var x, y int
	if _, err := fmt.Sscan(spot, &x, &y); err != nil {
		p.Fatal(err)
	}
	p.act("pointer", []object{{"type": "pointerMove", "x": x, "y": y}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}})
}

func (p *tab) act(device string, actions []object) {
	p.Helper()
	p.send("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	p.settle()
}

func strokes(keys string) (actions []object) {
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return actions
}

func (p *tab) press(keys string) {
	p.Helper()
	p.act("key", strokes(keys))
}

func (p *tab) pressWithControl(key string) {
	p.Helper()
	control := strokes(keyControl)
	p.act("key", append(append([]object{control[0]}, strokes(key)...), control[1]))
}

// paste puts text in place of a box's, all at once.
func (p *tab) paste(selector, text string) {
	p.Helper()
	p.eval(fmt.Sprintf(`(one(%[1]q).focus(), Object.assign(one(%[1]q), { value: %[2]q }).dispatchEvent(new Event("input")))`, selector, text))
}

func (p *tab) choose(selector, value string) {
	p.Helper()
	p.eval(fmt.Sprintf(`Object.assign(one(%q), { value: %q }).dispatchEvent(new Event("change"))`, selector, value))
	p.settle()
}

// search goes to the search box by its key, and waits for the first match of a query.
func (p *tab) search(query, first string) {
	p.Helper()
	p.pressWithControl("k")
	p.until("document.activeElement.id", "search")
	p.paste("#search", query)
	p.shows("#match-0 .name", first)
}

func (p *tab) visit(hash string) {
	p.Helper()
	p.eval(fmt.Sprintf("new Promise((changed) => { onhashchange = changed; location.hash = %q; })", hash))
	p.settle()
}

func (p *tab) back() {
	p.Helper()
	p.eval("new Promise((changed) => { onhashchange = changed; history.back(); })")
	p.settle()
}

// rescan edits a project and scans it, and then comes back to the window, as a user would.
func (p *tab) rescan(dir string, files map[string]string) {
	p.Helper()
	rescan(p.T, dir, files)
	p.eval(`dispatchEvent(new Event("focus"))`)
}
