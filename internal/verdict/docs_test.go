package verdict

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryNameIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/verdict.md")
	require.NoError(t, err)
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	names, checked := regexp.MustCompile(`= "(root_cause[^"]*[^".])"|json:"(\w+)`), 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range names.FindAllStringSubmatch(string(source), -1) {
			if name := match[1] + match[2]; !strings.HasSuffix(file, "_test.go") {
				assert.True(t, strings.Contains(string(page), "`"+name+"`"), name)
				checked++
			}
		}
	}
	assert.NotZero(t, checked)
}
