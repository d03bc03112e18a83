//go:build integration

package browsertest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveSynthetic returns the URL of the pages of a generated history.
func serveSynthetic(t *testing.T) string {
	const culprit = "../../../bin/culprit"
	database := "--database=" + filepath.Join(t.TempDir(), "demo.db")
	output, err := exec.Command(culprit, "memory", "generate", database).CombinedOutput()
	require.NoError(t, err, "run make build first: %s", output)
	server := exec.Command(culprit, "memory", "serve", "--port=0", database)
	server.Stderr = os.Stderr
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		assert.NoError(t, server.Process.Signal(os.Interrupt))
		assert.NoError(t, server.Wait())
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(url)
}

func TestMemoryPagesInChromium(t *testing.T) {
	site, ctx := serveSynthetic(t), newTab(t)
	follow := func(selector string) string {
		return evaluate[string](ctx, t, "document.querySelector("+strconv.Quote(selector)+").href")
	}
	visit := func(name, url string) {
		require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(url)))
		inspect(ctx, t, name)
	}

	visit("overview", site)
	problem, agent := follow(".rows a.main"), follow(`a[href^="/agents/"]`)
	visit("agent", agent)
	for _, name := range []string{"problems", "agents", "runs", "insights", "landscapes", "report"} {
		visit(name, site+"/"+name)
	}
	submit(ctx, t, "textarea", "search_flights keeps timing out\t\t\r", "#analysis")
	assert.Contains(t, evaluate[string](ctx, t, "document.querySelector('.advice').innerText"), "Try this")
	inspect(ctx, t, "report-analysis")

	visit("problem", problem)
	run := follow(`.after a`)
	// Keys alone fill in and send the form.
	submit(ctx, t, "input[name=fix]", markup+"\r", "[role=status]")
	assert.Contains(t, evaluate[string](ctx, t, "document.querySelector('#attempts + .rows').innerText"), markup)
	visit("attempt", follow(`#attempts + .rows a[href^="/attempts/"]`))
	assert.Equal(t, markup, evaluate[string](ctx, t, "document.querySelector('input[name=fix]').value"))
	visit("run", run)
	assert.NotEqual(t, "ran", evaluate[string](ctx, t,
		`document.body.append(Object.assign(document.createElement('script'), {text: "document.title = 'ran'"})); document.title`),
		"the policy stops a script that got in")
}

// submit types keys that send a form, and waits for the reply, which holds mark. WaitVisible will not do:
// it also searches text, and finds "#analysis" in the action of the form itself.
func submit(ctx context.Context, t *testing.T, field, keys, mark string) {
	require.NoError(t, chromedp.Do(ctx, chromedp.SendKeys(field, keys)))
	arrived := chromedp.Evaluate[bool]("document.readyState === 'complete' && !!document.querySelector(" + strconv.Quote(mark) + ")")
	require.Eventually(t, func() bool {
		loaded, err := chromedp.Run(ctx, arrived) // It fails while one page gives way to the next.
		return err == nil && loaded
	}, time.Minute, 20*time.Millisecond, mark)
}

// inspect checks what holds for every page. With go test -artifacts, its pictures are kept.
func inspect(ctx context.Context, t *testing.T, name string) {
	for fault, selection := range map[string]string{
		"markup from data":     `all('img, script, [style], [role=alert]')`,
		"empty sections":       `all('.empty')`,
		"unlabelled fields":    `all('input:not([type=hidden]), select, textarea').filter(e => !e.labels.length)`,
		"charts with no words": `all('svg:not([aria-hidden], [aria-label], svg svg)')`,
		"links to nowhere":     `all('a[href^="#"]').filter(a => !document.getElementById(a.getAttribute('href').slice(1)))`,
	} {
		assert.Empty(t, evaluate[[]string](ctx, t, `{ const all = s => [...document.querySelectorAll(s)]; `+selection+`.map(e => e.outerHTML) }`), "%s: %s", name, fault)
	}
	assert.Contains(t, evaluate[string](ctx, t, "document.querySelector('header').innerText"), "Synthetic data", name)
	for _, look := range []struct {
		scheme, background string
		width              int64
	}{{"light", "rgb(245, 246, 248)", 400}, {"light", "rgb(245, 246, 248)", 1150}, {"dark", "rgb(15, 18, 23)", 1150}} {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}},
		})
		require.NoError(t, err)
		require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(look.width, 600)))
		assert.Equal(t, look.background, evaluate[string](ctx, t, "getComputedStyle(document.body).backgroundColor"), name)
		assert.LessOrEqual(t, evaluate[int64](ctx, t, "document.documentElement.scrollWidth"), look.width, name)
		picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), fmt.Sprintf("%s-%s%d.png", name, look.scheme, look.width)), picture, 0o600))
	}
}
