//go:build engines

package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type chromium struct{ ctx context.Context }

// startChromium starts a headless browser that ends with the test.
func startChromium(t *testing.T) chromium {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal("install chromium:", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() { stop(); release() })
	if err := chromedp.Do(browser); err != nil {
		t.Fatal("starting chromium:", err)
	}
	return chromium{browser}
}

// tab is a page at laptop size. Anything in its console fails the test, unless it holds tolerated.
type tab struct {
	*testing.T
	ctx       context.Context
	tolerated string
}

func openTab(t *testing.T, browser chromium, url string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser.ctx)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	p, console := &tab{T: t, ctx: ctx}, chromedp.Console(ctx)
	t.Cleanup(func() {
		defer closeTab()
		defer cancel()
		const last = "the end of the test"
		p.eval(fmt.Sprintf("console.log(%q)", last))
		for message, err := range console {
			if err != nil || message.Text == last {
				return
			} else if p.tolerated == "" || !strings.Contains(message.Text, p.tolerated) {
				t.Errorf("in the console: %.500s", message.Text)
			}
		}
	})
	p.do(chromedp.EmulateViewport(1366, 768), chromedp.Navigate(url))
	p.settle()
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// eval gives the value of an expression as text. In it, all(selector) lists elements, and texts(selector) joins their text.
func (p *tab) eval(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`(async () => {
		const all = (selector) => [...document.querySelectorAll(selector)];
		const texts = (selector) => all(selector).map((e) => e.textContent).join("|");
		return String(await (`+expression+`));
	})()`, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%.200s: %v", expression, err)
	}
	return value
}

// until waits for an expression to have a value.
func (p *tab) until(expression, want string) {
	p.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		if got := p.eval(expression); got == want {
			return
		} else if time.Now().After(deadline) {
			p.Fatalf("%s at %s:\n got %.500s\nwant %s", expression, p.eval("location.hash"), got, want)
		}
	}
}

// settle waits until the page has caught up with its URL.
func (p *tab) settle() {
	p.Helper()
	p.until(`new Promise(requestAnimationFrame).then(() => all('main[aria-busy="false"]').length)`, "1")
}

func (p *tab) shows(selector, want string) {
	p.Helper()
	p.until(fmt.Sprintf("texts(%q)", selector), want)
}

func (p *tab) mentions(selector, text string) {
	p.Helper()
	p.until(fmt.Sprintf("texts(%[1]q).includes(%[2]q) || texts(%[1]q)", selector, text), "true")
}

// click uses the mouse, and only once nothing covers the element.
func (p *tab) click(selector string) {
	p.Helper()
	spot := fmt.Sprintf(`all(%q).slice(0, 1).map((e) => {
		if (!e.closest(".viewport")) e.scrollIntoView({ block: "nearest" });
		const box = e.getBoundingClientRect();
		const at = e instanceof SVGPathElement ? DOMPoint.fromPoint(e.getPointAtLength(e.getTotalLength() / 2)).matrixTransform(e.getScreenCTM())
			: { x: box.x + box.width / 2, y: box.y + box.height / 2 };
		return (e.closest("g") ?? e).contains(document.elementFromPoint(at.x, at.y)) ? at.x + " " + at.y : "";
	}).join()`, selector)
	p.until("Boolean("+spot+")", "true")
	var x, y float64
	if _, err := fmt.Sscan(p.eval(spot), &x, &y); err != nil {
		p.Fatalf("%s has gone: %v", selector, err)
	}
	p.do(chromedp.MouseClickXY(x, y))
	p.settle()
}

func (p *tab) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
	p.settle()
}

// search goes to the search box by its key, and types there.
func (p *tab) search(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(kb.ModifierCtrl)))
	p.until("document.activeElement.id", "search")
	p.eval("document.activeElement.select()") // unlike a keyboard, the driver types a key whose default was prevented
	p.press(keys)
}

func (p *tab) visit(hash string) {
	p.Helper()
	p.eval(fmt.Sprintf("new Promise((changed) => { onhashchange = changed; location.hash = %q; })", hash))
	p.settle()
}
