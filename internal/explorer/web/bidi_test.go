//go:build engines

package web_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/websocket"
)

// browser is a session of WebDriver BiDi, the protocol that both browsers speak. One test uses it at a time.
type browser struct {
	socket *websocket.Conn
	lastID int
	// console has what pages have logged or thrown since it was last emptied.
	console []string
}

type object = map[string]any

const socketOrigin = "http://localhost"

var browsers = map[string]func(*testing.T) *browser{"chromium": startChromium, "firefox": startFirefox}

// launch starts a program that ends with the test, and waits for it to say on which port of the loopback it listens.
func launch(t *testing.T, announcement, program string, args ...string) (port string) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "MOZ_CRASHREPORTER_DISABLE=1", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal("run .ci/install-engines:", err)
	}
	stop := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	t.Cleanup(func() { stop(); _ = cmd.Wait() })
	defer time.AfterFunc(time.Minute, stop).Stop()
	said, pattern := "", regexp.MustCompile(announcement)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match[1]
		}
		said += lines.Text() + "\n"
	}
	t.Fatalf("%s did not start:\n%s", program, said)
	return ""
}

func startChromium(t *testing.T) *browser {
	t.Helper()
	args := []string{
		"--headless", "--disable-gpu", "--force-prefers-reduced-motion", "--user-data-dir=" + t.TempDir(),
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad", "--disable-quic",
		"--metrics-recording-only", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		// A new process for each page would take most of the time.
		"--disable-site-isolation-trials", "--renderer-process-limit=1", "--disable-software-rasterizer",
		"--disable-features=BackForwardCache,ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	port := launch(t, `successfully on port (\d+)`, "chromedriver", "--port=0")
	request, _ := json.Marshal(object{"capabilities": object{"alwaysMatch": object{"webSocketUrl": true, "goog:chromeOptions": object{"args": args}}}})
	response, err := http.Post("http://127.0.0.1:"+port+"/session", "application/json", bytes.NewReader(request))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var session struct {
		Value struct {
			Message      string
			Capabilities struct{ WebSocketURL string }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&session); err != nil || response.StatusCode != http.StatusOK {
		t.Fatal("starting chromium:", err, session.Value.Message)
	}
	b := connect(t, session.Value.Capabilities.WebSocketURL)
	b.call(t, "session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	return b
}

// firefoxPreferences keep it off the network: it resolves no name, and has no updates or telemetry.
var firefoxPreferences = object{
	"network.dns.disabled":                       true,
	"network.proxy.type":                         0,
	"network.trr.mode":                           5,
	"network.captive-portal-service.enabled":     false,
	"network.connectivity-service.enabled":       false,
	"services.settings.server":                   "data:,#remote-settings-dummy/v1",
	"app.update.disabledForTesting":              true,
	"app.normandy.enabled":                       false,
	"extensions.update.enabled":                  false,
	"extensions.systemAddon.update.enabled":      false,
	"media.gmp-manager.updateEnabled":            false,
	"browser.safebrowsing.update.enabled":        false,
	"browser.region.update.enabled":              false,
	"browser.newtabpage.enabled":                 false,
	"dom.push.connection.enabled":                false,
	"datareporting.policy.dataSubmissionEnabled": false,
	"datareporting.healthreport.uploadEnabled":   false,
	"toolkit.telemetry.enabled":                  false,
	"fission.autostart":                          false,
	"dom.ipc.processPrelaunch.enabled":           false,
	"layout.frame_rate":                          30,
	"ui.caretBlinkTime":                          0,
	"ui.prefersReducedMotion":                    1,
}

func startFirefox(t *testing.T) *browser {
	t.Helper()
	profile := t.TempDir()
	var preferences bytes.Buffer
	for name, value := range firefoxPreferences {
		fmt.Fprintf(&preferences, "user_pref(%q, %#v);\n", name, value)
	}
	if err := os.WriteFile(filepath.Join(profile, "user.js"), preferences.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	port := launch(t, `BiDi listening on ws://127.0.0.1:(\d+)`, "firefox-esr",
		"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0", "--remote-allow-origins="+socketOrigin)
	b := connect(t, "ws://127.0.0.1:"+port+"/session")
	b.call(t, "session.new", object{"capabilities": object{}}, nil)
	b.call(t, "session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	return b
}

func connect(t *testing.T, url string) *browser {
	t.Helper()
	socket, err := websocket.Dial(url, "", socketOrigin)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return &browser{socket: socket}
}

// call sends a command, and decodes its result unless that is nil.
func (b *browser) call(t *testing.T, method string, params object, result any) {
	t.Helper()
	b.lastID++
	_ = b.socket.SetDeadline(time.Now().Add(time.Minute))
	if err := websocket.JSON.Send(b.socket, object{"id": b.lastID, "method": method, "params": params}); err != nil {
		t.Fatal(method, err)
	}
	for {
		var message struct {
			ID                    int
			Type, Method, Message string
			Params                struct{ Text string }
			Result                json.RawMessage
		}
		if err := websocket.JSON.Receive(b.socket, &message); err != nil {
			t.Fatal(method, err)
		}
		switch {
		case message.Method == "log.entryAdded":
			b.console = append(b.console, message.Params.Text)
		case message.ID != b.lastID:
		case message.Type == "error":
			t.Fatalf("%s: %s", method, message.Message)
		case result == nil:
			return
		default:
			if err := json.Unmarshal(message.Result, result); err != nil {
				t.Fatal(method, err)
			}
			return
		}
	}
}
