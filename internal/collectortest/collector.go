// Package collectortest runs the built Collector as a process, on loopback, between a sender and a sink.
//
//	sink := collectortest.NewSink(t)
//	collector := collectortest.Start(t, collectortest.Pipeline{Processors: "root_cause:"}.Config(sink))
//	collector.MustSend(traces)
//	usage := collector.Stop()
package collectortest

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Timeout bounds every wait. It is generous because tests share their machine; nothing waits for it when all is well.
const Timeout = 2 * time.Minute

// Root is the repository's root.
func Root(tb testing.TB) string {
	dir, err := os.Getwd()
	require.NoError(tb, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "builder-config.yaml")); err == nil {
			return dir
		}
		require.NotEqual(tb, dir, filepath.Dir(dir), "the working directory is not in the repository")
		dir = filepath.Dir(dir)
	}
}

// Binary is the path of a program in bin/, or in $CULPRIT_BIN. The test is skipped if it has not been built.
func Binary(tb testing.TB, name string) string {
	dir := os.Getenv("CULPRIT_BIN")
	if dir == "" {
		dir = filepath.Join(Root(tb), "bin")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("run make build first: %v", err)
	}
	return path
}

// Collector is one configuration and directory, and at most one process at a time.
//
// The configuration can use ${env:OTLP_HTTP}, ${env:OTLP_GRPC} and ${env:SPARE_ENDPOINT}, which are free loopback
// addresses chosen at each start, and ${env:DIR}, which is Dir and the working directory.
type Collector struct {
	// Dir lasts through restarts.
	Dir string
	// Config is YAML. It may be changed between starts.
	Config string
	// Env is added to the environment, as NAME=value.
	Env []string
	// Args are added to the command line, such as --set=processors::root_cause::mode=hold.
	Args []string
	// Wrapper is a command that must exec the rest of its arguments, such as prlimit.
	Wrapper []string

	tb      testing.TB
	mu      sync.Mutex
	current *process
}

type process struct {
	cmd                        *exec.Cmd
	log                        *syncBuffer
	ready                      time.Time
	exited                     chan struct{}
	http, grpc, spare, metrics string
}

// New prepares a Collector without starting it. Whatever is running when the test ends is killed.
func New(tb testing.TB, config string) *Collector {
	c := &Collector{tb: tb, Dir: tb.TempDir(), Config: config}
	tb.Cleanup(func() {
		if p := c.process(); p != nil {
			c.Kill()
			if tb.Failed() {
				log := p.log.String()
				tb.Logf("the Collector's log ends:\n%s", log[max(0, len(log)-4000):])
			}
		}
	})
	return c
}

// Start is New and then Start.
func Start(tb testing.TB, config string) *Collector {
	c := New(tb, config)
	c.Start()
	return c
}

// Start starts a process and waits until it is ready. After Stop or Kill it starts another.
func (c *Collector) Start() {
	c.tb.Helper()
	require.NoError(c.tb, c.TryStart())
}

// TryStart is Start for a configuration that may be refused. The error holds the Collector's output.
func (c *Collector) TryStart() (err error) {
	// Another process can take a port between our choosing it and the Collector's listening on it.
	for range 5 {
		if err = c.launch(); err == nil || !strings.Contains(err.Error(), "address already in use") {
			break
		}
	}
	return err
}

func (c *Collector) launch() error {
	binary := Binary(c.tb, "otelcol-culprit")
	configPath := filepath.Join(c.Dir, "config.yaml")
	require.NoError(c.tb, os.WriteFile(configPath, []byte(c.Config), 0o600))

	p := &process{log: &syncBuffer{}, exited: make(chan struct{})}
	p.http, p.grpc, p.spare, p.metrics = FreeAddress(c.tb), FreeAddress(c.tb), FreeAddress(c.tb), FreeAddress(c.tb)
	_, metricsPort, _ := net.SplitHostPort(p.metrics)
	telemetry := "yaml:service::telemetry::metrics::readers: [{pull: {exporter: {prometheus: " +
		"{host: 127.0.0.1, port: " + metricsPort + ", without_type_suffix: true, without_units: true}}}}]"

	args := append(append([]string{}, c.Wrapper...), binary, "--config", configPath, "--config", telemetry)
	p.cmd = exec.Command(args[0], append(args[1:], c.Args...)...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = c.Dir, p.log, p.log
	p.cmd.Env = append(os.Environ(), "OTLP_HTTP="+p.http, "OTLP_GRPC="+p.grpc, "SPARE_ENDPOINT="+p.spare, "DIR="+c.Dir)
	p.cmd.Env = append(p.cmd.Env, c.Env...)
	if err := p.cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = p.cmd.Wait() // The state is read from ProcessState.
		close(p.exited)
	}()

	deadline := time.After(Timeout)
	for !strings.Contains(p.log.String(), "Everything is ready") {
		select {
		case <-p.exited:
			return fmt.Errorf("the Collector ended with %s:\n%s", p.cmd.ProcessState, p.log)
		case <-deadline:
			return errors.Join(fmt.Errorf("the Collector did not become ready:\n%s", p.log), p.cmd.Process.Kill())
		case <-time.After(10 * time.Millisecond):
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current, p.ready = p, time.Now()
	return nil
}

func (c *Collector) process() *process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// HTTPAddress is the value of OTLP_HTTP in the latest process.
func (c *Collector) HTTPAddress() string { return c.process().http }

// SpareAddress is the value of SPARE_ENDPOINT in the latest process.
func (c *Collector) SpareAddress() string { return c.process().spare }

// Log is what the latest process has printed.
func (c *Collector) Log() string { return c.process().log.String() }

// Stop sends SIGTERM, waits, and requires a clean exit. It returns what the process used in all.
func (c *Collector) Stop() Usage {
	c.tb.Helper()
	// The Collector says that it is ready a moment before it catches signals, and gives no sign once it does.
	time.Sleep(time.Until(c.process().ready.Add(300 * time.Millisecond)))
	usage := c.end(syscall.SIGTERM)
	require.True(c.tb, c.process().cmd.ProcessState.Success(), "the Collector ended with %s", c.process().cmd.ProcessState)
	return usage
}

// Kill is kill -9. It returns what the process used in all.
func (c *Collector) Kill() Usage { return c.end(syscall.SIGKILL) }

func (c *Collector) end(signal os.Signal) Usage {
	p := c.process()
	usage := c.Usage()
	_ = p.cmd.Process.Signal(signal) // It fails only if the process has ended.
	deadline := time.After(Timeout)
	for {
		select {
		case <-p.exited:
			usage.CPU, usage.RSS = p.cmd.ProcessState.UserTime()+p.cmd.ProcessState.SystemTime(), 0
			return usage
		case <-deadline:
			_ = p.cmd.Process.Kill()
			c.tb.Errorf("the Collector did not end on %s", signal)
		case <-time.After(5 * time.Millisecond):
			// The kernel's own figure for an ended child includes its parent's memory.
			usage.PeakRSS = max(usage.PeakRSS, c.Usage().PeakRSS)
		}
	}
}

// FreeAddress is a loopback address on which nothing listened a moment ago.
func FreeAddress(tb testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	defer listener.Close()
	return listener.Addr().String()
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
