//go:build integration

package browsertest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const markup = `</pre></details><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`

// longRun has 300 tool calls as OTLP/JSON. The 150th fails for good, and markup is in names, results and the answer.
func longRun(t *testing.T) []byte {
	type object = map[string]any
	attribute := func(key, value string) object { return object{"key": key, "value": object{"stringValue": value}} }
	var spans []object
	add := func(id, from, to int, operation, name string, attributes ...object) object {
		const epoch = 1_793_610_000_000_000_000
		span := object{
			"traceId": fmt.Sprintf("%032x", 7), "spanId": fmt.Sprintf("%016x", id), "parentSpanId": fmt.Sprintf("%016x", 1000), "name": name,
			"startTimeUnixNano": fmt.Sprint(epoch + int64(from)*1e8), "endTimeUnixNano": fmt.Sprint(epoch + int64(to)*1e8),
			"attributes": append(attributes, attribute("gen_ai.operation.name", operation)),
		}
		spans = append(spans, span)
		return span
	}
	for i := 1; i <= 300; i++ {
		tool := "read_page"
		if i == 150 {
			tool = "<b>save</b>"
		}
		span := add(i, 10*i, 10*i+1+i%8, "execute_tool", tool, attribute("gen_ai.tool.name", tool),
			attribute("gen_ai.tool.call.arguments", fmt.Sprintf(`{"page":%d}`, i)), attribute("gen_ai.tool.call.result", fmt.Sprint("page ", i, markup)))
		if i == 150 {
			span["status"] = object{"code": 2, "message": "503 Service Unavailable " + markup}
		}
	}
	answer, err := json.Marshal([]object{{"role": "assistant", "parts": []object{{"type": "text", "content": "Sorry, I was unable to save it. " + markup}}}})
	require.NoError(t, err)
	add(301, 3010, 3050, "chat", "chat small", attribute("gen_ai.output.messages", string(answer)))
	delete(add(1000, 0, 3060, "invoke_agent", "reader", attribute("gen_ai.agent.name", markup)), "parentSpanId")
	data, err := json.Marshal(object{"resourceSpans": []object{{"scopeSpans": []object{{"spans": spans}}}}})
	require.NoError(t, err)
	return data
}

func TestReportInChromium(t *testing.T) {
	culprit := exec.Command("../../../bin/culprit", "diagnose", "--format=html", "-")
	culprit.Stdin, culprit.Stderr = bytes.NewReader(longRun(t)), os.Stderr
	page, err := culprit.Output()
	require.NoError(t, err, "run make build first")
	file := filepath.Join(t.ArtifactDir(), "report.html")
	require.NoError(t, os.WriteFile(file, page, 0o600))
	ctx := newTab(t)
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("file://"+file)))

	assert.Equal(t, "Culprit: 1 run", evaluate[string](ctx, t, "document.title"))
	assert.Zero(t, evaluate[int](ctx, t, "document.querySelectorAll('img, script, b b, [src], a:not([href^=\"#\"])').length"))
	assert.Contains(t, evaluate[string](ctx, t, "document.querySelector('.answer').innerText"), markup)
	assert.Empty(t, evaluate[[]string](ctx, t,
		"[...document.querySelectorAll('a')].map(a => a.getAttribute('href')).filter(id => !document.querySelector(id))"), "links that lead nowhere")

	assert.Equal(t, 301, evaluate[int](ctx, t, "document.querySelectorAll('.step').length"))
	assert.Less(t, evaluate[int](ctx, t, "[...document.querySelectorAll('.step')].filter(s => s.checkVisibility()).length"), 20)
	assert.Contains(t, evaluate[string](ctx, t, "document.querySelector('.step.role-cause').innerText"), "503 Service Unavailable")

	backgrounds := map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(15, 18, 23)"}
	for scheme, background := range backgrounds {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		require.NoError(t, err)
		assert.Equal(t, background, evaluate[string](ctx, t, "getComputedStyle(document.body).backgroundColor"), "the policy lets the style sheet in")
		for _, width := range []int64{400, 1150} {
			require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800)))
			assert.LessOrEqual(t, evaluate[int64](ctx, t, "document.documentElement.scrollWidth"), width)
			// go test -artifacts keeps them.
			picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), fmt.Sprint(scheme, width, ".png")), picture, 0o600))
		}
	}

	assert.Equal(t, "Culprit: 1 run", evaluate[string](ctx, t,
		`document.body.append(Object.assign(document.createElement('script'), {text: "document.title = 'ran'"})); document.title`),
		"the policy stops a script that got in")
}

func newTab(t *testing.T) context.Context {
	browser, err := exec.LookPath("chromium")
	require.NoError(t, err, "scripts/install-servers.sh installs it")
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browser), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func evaluate[T any](ctx context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	require.NoError(t, err)
	return value
}
