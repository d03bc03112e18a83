package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCommandsInTheDocsParse(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	commands := regexp.MustCompile(`(?m)^(?:\$ |.*\| )?bin/culprit ((?:[^#>\n\\]|\\\n)*)`)
	words := regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s\\]+`)
	found := 0
	for _, page := range append(pages, "../../README.md") {
		content, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, line := range commands.FindAllStringSubmatch(string(content), -1) {
			found++
			command, args, err := newRootCommand().Find(words.FindAllString(line[1], -1))
			if !assert.NoError(t, err, "%s: %s", page, line[0]) || !assert.NoError(t, command.ParseFlags(args), "%s: %s", page, line[0]) {
				continue
			}
			assert.NoError(t, command.ValidateArgs(command.Flags().Args()), "%s: %s", page, line[0])
			for _, arg := range args {
				if strings.Contains(arg, "testdata/") || strings.HasPrefix(arg, "examples/") {
					_, err := os.Stat("../../" + arg)
					assert.NoError(t, err, page)
				}
			}
		}
	}
	assert.Greater(t, found, 20)
}
