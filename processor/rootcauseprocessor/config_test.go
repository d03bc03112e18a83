package rootcauseprocessor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/configtest"
)

func TestREADMEListsEverySetting(t *testing.T) { configtest.CheckREADME(t, NewFactory()) }

func TestEmptyBlock(t *testing.T) {
	config, err := configtest.Load(NewFactory(), "{}")
	require.NoError(t, err)
	assert.Equal(t, &Config{
		RootWait: 10 * time.Second, IdleTimeout: 5 * time.Minute, MaxAge: time.Hour, LateWindow: 10 * time.Minute, MaxBufferMiB: 512,
	}, config)
}

func TestNoDefaultHoldsSpansOnlyInMemory(t *testing.T) {
	for yaml, holds := range map[string]bool{
		"{}":                                    false,
		"storage: file_storage":                 true,
		"mode: hold":                            true,
		"{mode: append, storage: file_storage}": false,
	} {
		config, err := configtest.Load(NewFactory(), yaml)
		require.NoError(t, err)
		assert.Equal(t, holds, config.(*Config).holds(), yaml)
	}
}

func TestBadConfigNamesTheKey(t *testing.T) {
	for yaml, message := range map[string]string{
		"mode: buffer":                        `mode must be "hold" or "append", not "buffer"`,
		"root_wait: -1s":                      "root_wait must be 0s or at least 1ms",
		"root_wait: 10":                       "with a unit as in 30s; it is 10ns",
		"idle_timeout: 0s":                    "idle_timeout must be at least 1ms",
		"max_age: 0s":                         "max_age must be at least 1ms",
		"late_window: -1m":                    "late_window must be 0s or at least 1ms",
		"max_buffer_mib: 0":                   "max_buffer_mib must be from 1 to",
		"max_buffer_mib: 536870912":           "max_buffer_mib must be from 1 to",
		"metadata_keys: [a, A]":               `metadata_keys must be distinct names, whatever their case; "A"`,
		"rootwait: 1s":                        "rootwait",
		"weights: no-such.yaml":               "weights: open no-such.yaml",
		"detectors: {lopp: {enabled: false}}": "lopp",
		`failed_when: ["span.name =="]`:       "failed_when",
	} {
		_, err := configtest.Load(NewFactory(), yaml)
		assert.ErrorContains(t, err, message, yaml)
	}
}
