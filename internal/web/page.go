// Package web shows runs and verdicts as HTML that needs no script and no network.
//
// NewRunView turns a run into plain data that can be stored. The template "run" shows it, in any page that was parsed
// into Templates and begins its head with the template "head".
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/display"
)

//go:embed assets/*.html
var assets embed.FS

//go:embed assets/style.css
var embeddedStyle string

// A browser hashes the style after it has turned CRLF, as from a checkout on Windows, into LF.
var style = strings.ReplaceAll(embeddedStyle, "\r", "")

// Style is the style sheet, for a page with a head of its own.
func Style() string { return style }

// Policy is the Content-Security-Policy of a page: it allows the style sheet in "head", and nothing else.
func Policy() string {
	hash := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; form-action 'none'"
}

// Templates returns a new set that holds "head", "run" and "report".
func Templates() *template.Template {
	return template.Must(template.New("web").Funcs(template.FuncMap{
		"policy":   Policy,
		"style":    func() template.CSS { return template.CSS(style) },
		"line":     display.Printable,
		"lines":    printableLines,
		"count":    display.Count,
		"words":    func(name string) string { return strings.ReplaceAll(name, "_", " ") },
		"moment":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"duration": formatDuration,
	}).ParseFS(assets, "assets/*.html"))
}

func printableLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = display.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func formatDuration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprint(d.Milliseconds(), " ms")
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
}
