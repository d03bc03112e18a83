package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/culprit/culprit/internal/verdict"
)

//go:embed collector.yaml
var collectorConfig string

// collector is the real Collector, as a process on loopback.
type collector struct {
	endpoint, dir string
	cmd           *exec.Cmd
	exited        chan struct{}
}

func freeAddress() (string, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return free.Addr().String(), free.Close()
}

func startCollector(ctx context.Context, binary, dir string, args []string) (*collector, error) {
	endpoint, err := freeAddress()
	if err != nil {
		return nil, err
	}
	c := &collector{endpoint: endpoint, dir: dir, exited: make(chan struct{})}
	c.cmd = exec.Command(binary, append([]string{"--config", "env:DEMO_CONFIG"}, args...)...)
	c.cmd.Env = append(os.Environ(), "DEMO_CONFIG="+collectorConfig, "DEMO_ENDPOINT="+c.endpoint, "DEMO_DIR="+dir)
	c.cmd.Stderr = os.Stderr
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = c.cmd.Wait() // It says why on standard error.
		close(c.exited)
	}()
	err = c.await(ctx, func() bool {
		connection, err := net.Dial("tcp", c.endpoint)
		return err == nil && connection.Close() == nil
	})
	if err != nil {
		c.stop()
		return nil, fmt.Errorf("waiting for the Collector to listen: %w", err)
	}
	return c, nil
}

func (c *collector) stop() {
	if c.cmd.Process.Signal(os.Interrupt) != nil {
		_ = c.cmd.Process.Kill() // Windows has no signals.
	}
	<-c.exited
}

func (c *collector) await(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.exited:
			return errors.New("the Collector exited")
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// verdicts waits until the exporter has written n, and returns them.
func (c *collector) verdicts(ctx context.Context, n int) (verdicts []verdict.Verdict, err error) {
	var lines []byte
	err = c.await(ctx, func() bool {
		lines, _ = os.ReadFile(filepath.Join(c.dir, "verdicts.jsonl"))
		return bytes.Count(lines, []byte("\n")) >= n
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for verdicts: %w", err)
	}
	for line := range bytes.Lines(lines) {
		var v verdict.Verdict
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, err
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}
