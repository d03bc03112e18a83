package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"time"

	"github.com/culprit/culprit/internal/verdict"
)

//go:embed collector.yaml
var collectorConfig string

// collector is the real Collector, as a process on loopback, and the webhook to which it posts verdicts.
type collector struct {
	endpoint string
	verdicts chan verdict.Verdict
}

func withCollector(binary string, args []string, show func(context.Context, *collector) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	dir, err := os.MkdirTemp("", "culprit-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c := &collector{endpoint: freeAddress(), verdicts: make(chan verdict.Verdict, len(scripts))}
	webhook := httptest.NewServer(c)
	defer webhook.Close()

	cmd := exec.CommandContext(ctx, binary, append([]string{"--config", "env:DEMO_CONFIG"}, args...)...)
	cmd.Env = append(os.Environ(), "DEMO_CONFIG="+collectorConfig, "DEMO_ENDPOINT="+c.endpoint, "DEMO_WEBHOOK="+webhook.URL, "DEMO_DIR="+dir)
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	running, exited := context.WithCancelCause(context.Background())
	go func() { exited(errors.Join(errors.New("the Collector ended"), cmd.Wait())) }()
	if err = c.awaitListening(running); err == nil {
		err = show(running, c)
	}
	cancel()
	<-running.Done()
	return err
}

func freeAddress() string {
	free := httptest.NewUnstartedServer(nil)
	defer free.Close()
	return free.Listener.Addr().String()
}

func (c *collector) awaitListening(ctx context.Context) error {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if connection, err := net.Dial("tcp", c.endpoint); err == nil {
			return connection.Close()
		}
	}
	return context.Cause(ctx)
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var v verdict.Verdict
	if err := json.NewDecoder(r.Body).Decode(&v); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.verdicts <- v
}

// diagnose sends a run for each script, and waits for their verdicts.
func (c *collector) diagnose(ctx context.Context, scripts ...script) (verdicts []verdict.Verdict, err error) {
	if err := runAgents(ctx, c.endpoint, scripts...); err != nil {
		return nil, err
	}
	for range scripts {
		select {
		case v := <-c.verdicts:
			verdicts = append(verdicts, v)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return verdicts, nil
}
