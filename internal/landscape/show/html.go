package show

import (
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
func Templates() *template.Template {
	return template.Must(web.Templates().Funcs(template.FuncMap{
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

// Listed returns the blocks of the task's map: traps, cores, and then the rest.
func (t *Task) Listed(m Map) (nodes []*Node) {
	for _, b := range slices.Concat(t.On(landscape.Trap), t.On(landscape.Core), t.On(landscape.Neither)) {
		if i := slices.IndexFunc(m.Nodes, func(n *Node) bool { return n.Block == b }); i >= 0 {
			nodes = append(nodes, m.Nodes[i])
		}
	}
	return nodes
}
