//go:build integration

package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// driver opens the report in a frame, uses it as a reader would, and posts what it saw.
const driver = `<!doctype html><link rel="icon" href="data:,"><iframe src="report.html" width="1000" height="800"></iframe><script>
onload = () => {
  const page = frames[0].document, find = selector => page.querySelector(selector);
  const look = () => ({clock: find("output").textContent, maps: [...page.querySelectorAll("canvas")].map(c => c.toDataURL())});
  const use = (control, property, value, event) => {
    find(control)[property] = value;
    find(control).dispatchEvent(new Event(event));
    return look();
  };
  const seen = {end: look(), start: use("input", "value", 0, "input"), back: use("input", "value", find("input").max, "input"),
    other: use("select", "selectedIndex", 1, "change")};
  const corner = find("canvas").getBoundingClientRect();
  find("canvas").dispatchEvent(new PointerEvent("pointermove", {clientX: corner.x + 5, clientY: corner.y + 5}));
  const texts = selector => [...page.querySelectorAll(selector)].map(element => element.textContent);
  Object.assign(seen, {readout: find(".readout").textContent, cells: texts("#ranking td"), legend: texts("#curves text"),
    scripts: page.scripts.length, fetched: frames[0].performance.getEntriesByType("resource").map(entry => entry.name)});
  console.log("the driver is done");
  const request = new XMLHttpRequest();
  request.open("POST", "seen", false);
  request.send(JSON.stringify(seen));
};
</script>`

type view struct {
	Clock string
	Maps  []string
}

type observation struct {
	End, Start, Back, Other view
	Readout                 string
	Cells, Legend, Fetched  []string
	Scripts                 int
}

// browse returns what the driver saw, the paths that were asked for, and the console's messages.
func browse(t *testing.T, html string) (seen observation, paths, console []string) {
	t.Helper()
	var mutex sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		paths = append(paths, r.URL.Path)
		if r.Method == http.MethodPost {
			if err := json.NewDecoder(r.Body).Decode(&seen); err != nil {
				t.Error(err)
			}
		}
		fmt.Fprint(w, map[string]string{"/": driver, "/report.html": html}[r.URL.Path])
	}))
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--enable-logging=stderr", "--dump-dom",
	}
	if os.Geteuid() == 0 { // Chromium will not start its sandbox as root
		arguments = append(arguments, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	log, err := exec.CommandContext(ctx, must(exec.LookPath("chromium"))(t), append(arguments, server.URL)...).CombinedOutput()
	server.Close()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, log)
	}
	return seen, paths, regexp.MustCompile(`:CONSOLE.*`).FindAllString(string(log), -1)
}

func TestIntegrationReportInChromium(t *testing.T) {
	seen, paths, console := browse(t, write(t, train(t, hostile)).html)
	// The driver's own message proves that the console is heard. The page's policy forbids every
	// request, and the browser reports an attempt there too.
	if len(console) != 1 || !strings.Contains(console[0], "the driver is done") {
		t.Errorf("the console has %q", console)
	}
	if !slices.Equal(paths, []string{"/", "/report.html", "/seen"}) || len(seen.Fetched) > 0 {
		t.Errorf("the server was asked for %q, and the page fetched %q", paths, seen.Fetched)
	}
	if seen.End.Clock != "step 20,000" || seen.Start.Clock != "step 0" || len(seen.End.Maps) != 3 {
		t.Fatalf("the slider goes from %q to %q, over %d maps", seen.Start.Clock, seen.End.Clock, len(seen.End.Maps))
	}
	for i, end := range seen.End.Maps {
		if seen.Start.Maps[i] == end || seen.Back.Maps[i] != end || seen.Other.Maps[i] == end {
			t.Errorf("map %d does not follow the slider and the choice of run", i)
		}
	}
	if !strings.HasPrefix(seen.Readout, "Row 0, column 0: value ") {
		t.Errorf("pointing at the first cell gives %q", seen.Readout)
	}
	for _, name := range []string{"<script>", "=1+1", `</script>\input{x}&%`} {
		if !slices.Contains(seen.Cells, name) || !slices.Contains(seen.Legend, name) || seen.Scripts != 1 {
			t.Errorf("%s is not text in the table %q and the legend %q, or added to the %d scripts", name, seen.Cells, seen.Legend, seen.Scripts)
		}
	}
}
