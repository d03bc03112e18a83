package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/culprit/culprit/internal/replay"
)

const memoryTokenVariable = "CULPRIT_MEMORY_TOKEN"

// replayMemory is the memory that a replay asks and tells, if the user names one.
type replayMemory struct {
	*replay.Memory
	address string
	headers []string
	record  bool
}

func (m *replayMemory) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&m.address, "memory-url", "", "also try what the memory at this `URL` says worked; a bearer token is read from $"+memoryTokenVariable)
	flags.StringArrayVar(&m.headers, "memory-header", nil, "a `header` for the memory, such as its tenant's, as 'Name: value', or @file with one a line")
	flags.BoolVar(&m.record, "record", false, "store the results in the memory, as attempts marked as replays")
}

func (m *replayMemory) connect() (err error) {
	if m.address == "" && m.record {
		return errors.New("--record needs --memory-url")
	} else if m.address == "" {
		return nil
	}
	header := http.Header{}
	if token := strings.TrimSpace(os.Getenv(memoryTokenVariable)); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	if err := addHeaders(header, m.headers); err != nil {
		return fmt.Errorf("--memory-header: %w", err)
	}
	if m.Memory, err = replay.NewMemory(m.address, header); err != nil {
		return fmt.Errorf("--memory-url %w", err)
	}
	return nil
}
