package main

import (
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/confmap"
)

// setParams reads each key=value as the Collector's --set does: a dot opens a section, and the value is YAML.
func setParams(config any, params []string) error {
	for _, param := range params {
		key, value, _ := strings.Cut(param, "=")
		if value == "" {
			return fmt.Errorf("write it as %s=VALUE", key)
		}
		if err := setParam(config, key, value); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func setParam(config any, key, value string) error {
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(value))
	if err != nil {
		return err
	}
	raw, err := retrieved.AsRaw()
	if err != nil {
		return err
	}
	return confmap.NewFromStringMap(map[string]any{strings.Replace(key, ".", confmap.KeyDelimiter, 1): raw}).Unmarshal(config)
}
