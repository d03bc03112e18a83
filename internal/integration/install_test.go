//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/collectortest"
)

const (
	module  = "github.com/culprit/culprit"
	release = "v0.1.0"
)

// user works in a folder outside the checkout.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) *user {
	return &user{t: t, dir: t.TempDir(), env: append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")}
}

func (u *user) run(program string, args ...string) string {
	command := exec.Command(program, args...)
	var stderr strings.Builder
	command.Dir, command.Env, command.Stderr = u.dir, u.env, &stderr
	stdout, err := command.Output()
	require.NoError(u.t, err, "%s %v: %s", program, args, &stderr)
	return strings.TrimSpace(string(stdout))
}

func TestInstallByPath(t *testing.T) {
	withPath := strings.ReplaceAll(readExample(t, "builder/manifest.yaml"), "    import:", "    path: "+collectortest.Root(t)+"\n    import:")
	newUser(t).buildAndDiagnose(withPath)
}

func TestInstallByTag(t *testing.T) {
	u, repository := newUser(t), t.TempDir()
	u.env = append(u.env, "GIT_CONFIG_GLOBAL="+filepath.Join(u.dir, "gitconfig"), "GIT_ALLOW_PROTOCOL=file")
	u.run("git", "init", "--quiet", "--bare", repository)
	git := func(args ...string) {
		u.run("git", append([]string{"--git-dir", repository, "--work-tree", collectortest.Root(t), "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	git("add", "--all")
	git("commit", "--quiet", "--message", "The working tree")
	git("tag", release)
	git("config", "--global", "url.file://"+repository+".insteadOf", "https://"+module)

	// A module cache of its own keeps the made-up release out of the real one, which serves it all other modules.
	downloads := filepath.Join(u.run("go", "env", "GOMODCACHE"), "cache", "download")
	u.env = append(u.env, "GOPRIVATE="+module, "GOMODCACHE="+t.TempDir(), "GOBIN="+u.dir,
		"GOPROXY=file://"+downloads+","+u.run("go", "env", "GOPROXY"), "GOFLAGS=-modcacherw -trimpath")

	t.Run("ocb", func(t *testing.T) {
		u := &user{t, u.dir, u.env}
		binary := u.buildAndDiagnose(readExample(t, "builder/manifest.yaml"))
		assert.Contains(t, u.run("go", "version", "-m", binary), module+"\t"+release+"\th1:")
	})
	t.Run("go install", func(t *testing.T) {
		u := &user{t, u.dir, u.env}
		u.run("go", "install", module+"/cmd/culprit@"+release)
		assert.Equal(t, "culprit version "+release, u.run("./culprit", "--version"))
		verdict := u.run("./culprit", "diagnose", "--format=json", inRepository(t, "testdata/dialects/google-adk/bad-argument.otlp.jsonl"))
		assert.Equal(t, "bad_argument", gjson.Get(verdict, "category").Str)
	})
}

func (u *user) buildAndDiagnose(manifest string) (binary string) {
	t := u.t
	require.NoError(t, os.WriteFile(filepath.Join(u.dir, "manifest.yaml"), []byte(manifest), 0o600))
	u.run(inRepository(t, "_build/tools/builder"), "--config", "manifest.yaml")
	binary = filepath.Join(u.dir, "otelcol-culprit")
	require.NoError(t, os.Rename(filepath.Join(u.dir, "otelcol-mine", "otelcol-mine"), binary))
	t.Setenv("CULPRIT_BIN", u.dir)

	collector := newExample(t, "builder/collector.yaml")
	collector.Start()
	collector.MustSend(collectortest.Batch(readCapture(t, "google-adk/bad-argument")...))
	collector.Stop()
	verdict, err := os.ReadFile(filepath.Join(collector.Dir, "verdicts.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, "bad_argument", gjson.GetBytes(verdict, "category").Str)
	return binary
}
