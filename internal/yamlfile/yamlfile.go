// Package yamlfile reads the small YAML files that users write beside their configuration.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"
)

const maxBytes = 1 << 20

// Read decodes the file at path. Its errors name the file.
func Read(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return err
	}
	if len(content) > maxBytes {
		return fmt.Errorf("%s is larger than 1 MiB", path)
	}
	if err := Decode(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Decode refuses unknown keys and a second document, since either would be ignored in silence.
func Decode(content []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	} else if err != nil {
		return err
	}
	var more any
	if err := decoder.Decode(&more); more != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return errors.New("the file holds more than one YAML document")
	}
	return nil
}
