package pages

import (
	"bytes"
	"cmp"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap/zaptest"
	"golang.org/x/net/html"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/story"
)

const origin = "http://localhost:4380"

// visitor uses the pages as a browser would, behind the API's checks and a proxy that serves them below /culprit.
type visitor struct {
	*testing.T
	memory  *memory.Memory
	handler http.Handler
	tenant  string
}

const base = "/culprit"

func newVisitor(t *testing.T, options memory.Options) *visitor {
	options.Database = cmp.Or(options.Database, filepath.Join(t.TempDir(), "culprit.db"))
	options.URL, options.Landscapes = origin+base, atlas.DefaultOptions()
	m, err := memory.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close(t.Context())) })
	v := &visitor{T: t, memory: m}
	handler, err := api.NewHandler(m, api.Options{
		Pages: New(Options{Base: base, Logger: zaptest.NewLogger(t)}), Tenant: func(*http.Request) (string, error) { return v.tenant, nil },
	})
	require.NoError(t, err)
	v.handler = http.StripPrefix(base, handler)
	return v
}

func timingOut() *story.Story {
	return story.New("Book it.").Throw("search_flights", `{"city":"Oslo"}`, "timed out").Say("Sorry, I could not.")
}

// finish queues a run, and returns it with the advice that its verdict gets.
func (v *visitor) finish(service string, s *story.Story) exchange.Finished {
	r := s.Run()
	r.Service, r.Agent = service, ""
	verdict, detail := diagnose.Examine(r, diagnose.Options{})
	f := exchange.NewFinished("", r, verdict, detail)
	v.memory.Advise(&f).AddTo(&f.Verdict)
	v.memory.Remember(f)
	return f
}

type shown struct {
	*httptest.ResponseRecorder
	root *html.Node
}

func (v *visitor) send(method, target, contentType string, body io.Reader) shown {
	request, response := httptest.NewRequest(method, origin+strings.TrimPrefix(target, origin), body), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Origin", origin)
	if v.handler.ServeHTTP(response, request); response.Code == http.StatusSeeOther {
		return v.get(response.Header().Get("Location"))
	}
	root, err := html.Parse(bytes.NewReader(response.Body.Bytes()))
	require.NoError(v, err)
	return shown{response, root}
}

func (v *visitor) get(target string) shown { return v.send(http.MethodGet, target, "", nil) }

func (v *visitor) post(target string, pairs ...string) shown {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return v.send(http.MethodPost, target, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (v *visitor) upload(content []byte) shown {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("trace", "trace.json")
	require.NoError(v, err)
	_, err = file.Write(content)
	require.NoError(v, err)
	require.NoError(v, form.Close())
	return v.send(http.MethodPost, base+"/report/trace", form.FormDataContentType(), &body)
}

// text is what a reader sees.
func (s shown) text() string {
	var all strings.Builder
	for node := range s.root.Descendants() {
		if node.Type == html.TextNode {
			all.WriteString(node.Data)
		}
	}
	return strings.Join(strings.Fields(all.String()), " ")
}

// values lists an attribute of all the elements that have it.
func (s shown) values(attribute string) (values []string) {
	for node := range s.root.Descendants() {
		for _, a := range node.Attr {
			if a.Key == attribute {
				values = append(values, a.Val)
			}
		}
	}
	return values
}

// crawl visits every page that links lead to, but only a few of each kind that has one for each row.
func (v *visitor) crawl(check func(path string, page shown)) {
	const few = 8
	queue, seen, kinds := []string{base + "/"}, map[string]bool{base + "/": true}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		page := v.get(queue[0])
		require.Equal(v, http.StatusOK, page.Code, "%s: %s", queue[0], page.text())
		if !strings.HasPrefix(page.Header().Get("Content-Type"), "text/html") {
			continue
		}
		require.Equal(v, policy, page.Header().Get("Content-Security-Policy"))
		require.NotContains(v, page.Body.String(), "ZgotmplZ", "html/template refused a value")
		check(strings.TrimPrefix(queue[0], base), page)
		here, err := url.Parse(queue[0])
		require.NoError(v, err)
		for _, href := range page.values("href") {
			next, err := here.Parse(href)
			require.NoError(v, err)
			require.True(v, strings.HasPrefix(next.Path, base+"/"), href)
			if kind := next.Path[:strings.LastIndex(next.Path, "/")]; !seen[next.RequestURI()] && (kind == base && next.RawQuery == "" || kinds[kind] < few) {
				queue, seen[next.RequestURI()] = append(queue, next.RequestURI()), true
				if kind != base || next.RawQuery != "" {
					kinds[kind]++
				}
			}
		}
	}
}
