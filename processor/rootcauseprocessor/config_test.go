package rootcauseprocessor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
)

func load(t *testing.T, yaml string) (*Config, error) {
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(yaml))
	require.NoError(t, err)
	conf, err := retrieved.AsConf()
	require.NoError(t, err)
	config := createDefaultConfig().(*Config)
	if err := conf.Unmarshal(config); err != nil {
		return nil, err
	}
	return config, confmap.Validate(config)
}

func TestEmptyBlock(t *testing.T) {
	config, err := load(t, "{}")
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
		config, err := load(t, yaml)
		require.NoError(t, err)
		assert.Equal(t, holds, config.holds(), yaml)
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
		_, err := load(t, yaml)
		assert.ErrorContains(t, err, message, yaml)
	}
}
