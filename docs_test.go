package culprit

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([\w-]+))?\)`)
	require.NoError(t, filepath.WalkDir(".", func(page string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "_build" || entry.Name() == "dist" || entry.Name() == ".venv") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(page) != ".md" {
			return err
		}
		content, err := os.ReadFile(page)
		for _, link := range links.FindAllStringSubmatch(string(content), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); assert.NoError(t, err, page) && link[2] != "" {
				assert.Contains(t, anchors(t, target), link[2], "%s links to %s", page, target)
			}
		}
		return err
	}))
}

func anchors(t *testing.T, page string) (anchors []string) {
	content, err := os.ReadFile(page)
	require.NoError(t, err)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(content), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
