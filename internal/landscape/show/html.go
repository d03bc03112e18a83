package show

import (
	"cmp"
	_ "embed" // For the page.
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/web"
)

//go:embed landscape.html
var page string

// Templates returns those of package web with "landscape-file", a whole page, and "landscapes", its body.
func Templates() *template.Template { return AddTemplates(web.Templates()) }

// AddTemplates adds the two to a set that began as web.Templates.
func AddTemplates(t *template.Template) *template.Template {
	return template.Must(t.Funcs(template.FuncMap{
		// Names mark code with backticks, so every other part is code.
		"backticked": func(s string) []string { return strings.Split(s, "`") },
		"odd":        func(i int) bool { return i%2 == 1 },
		"signed":     func(n landscape.Number) string { return figure("%+.2f", n) },
	}).Parse(page))
}

// WriteHTML writes one page that needs no script and no network.
func (r *Report) WriteHTML(w io.Writer) error {
	return Templates().ExecuteTemplate(w, "landscape-file", r)
}

// mostMaps keeps a page small enough to attach and open.
const mostMaps = 50

// Mapped returns the tasks that the page has room for.
func (r *Report) Mapped() []*Task { return r.Ranked()[:min(r.Built, mostMaps)] }

// Listed returns the map's blocks, traps first and then cores, the most marked first.
func (m Map) Listed() []*Node {
	order := []landscape.Side{landscape.Trap, landscape.Core, landscape.Neither}
	return slices.SortedStableFunc(slices.Values(m.Nodes), func(a, b *Node) int {
		return cmp.Or(slices.Index(order, a.Side)-slices.Index(order, b.Side), cmp.Compare(b.Field*b.Field, a.Field*a.Field))
	})
}
