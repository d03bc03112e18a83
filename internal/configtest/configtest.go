// Package configtest loads a component's configuration in tests, and holds its README to it.
package configtest

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
)

const ownModule = "github.com/culprit/culprit/"

// Load reads and validates a component's block as the Collector does.
func Load(factory component.Factory, yaml string) (component.Config, error) {
	config, err := unmarshal(factory, yaml)
	if err != nil {
		return nil, err
	}
	return config, confmap.Validate(config)
}

func unmarshal(factory component.Factory, yaml string) (component.Config, error) {
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(yaml))
	if err != nil {
		return nil, err
	}
	conf, err := retrieved.AsConf()
	if err != nil {
		return nil, err
	}
	config := factory.CreateDefaultConfig()
	return config, conf.Unmarshal(config)
}

// CheckREADME compares the tables of README.md that begin "| Key | Default |" with the factory's configuration.
//
// A row names keys as `parent::key`; a later key in its cell with no parent has that of the one before. Every key
// of ours needs a row, unless its parent has one. A default that is one code span must be the real one, and any
// other text stands for unset.
func CheckREADME(t *testing.T, factory component.Factory) {
	t.Helper()
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	assert.Empty(t, mismatches(factory, string(readme)), "README.md")
}

func mismatches(factory component.Factory, readme string) (found []string) {
	defaults := documented(readme)
	for key, s := range settingsOf(factory.CreateDefaultConfig()) {
		if s.ours && !s.isBlock && !isCovered(key, defaults) {
			found = append(found, key+" has no row")
		}
	}
	for key, cell := range defaults {
		// An optional block has its defaults only once it is named.
		parent, _ := splitKey(key)
		base, _ := unmarshal(factory, strings.TrimPrefix(strings.TrimSuffix(parent, "::")+": {}", ": "))
		s, exists := settingsOf(base)[key]
		switch value := codeSpan.FindStringSubmatch(cell); {
		case !exists:
			found = append(found, key+" is no setting")
		case value != nil && value[0] == cell:
			if set, err := unmarshal(factory, key+": "+value[1]); err != nil || !reflect.DeepEqual(base, set) {
				found = append(found, key+" does not default to "+cell)
			}
		case !s.isBlock && !s.isZero:
			found = append(found, key+" has a default that is not given")
		}
	}
	slices.Sort(found)
	return found
}

var (
	table    = regexp.MustCompile(`(?m)^\| Key \| Default \|.*\n\|.*\n((?:\|.*\n)+)`)
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

// documented maps each key to the cell that holds its default.
func documented(readme string) map[string]string {
	defaults := map[string]string{}
	for _, rows := range table.FindAllStringSubmatch(readme, -1) {
		for row := range strings.Lines(rows[1]) {
			cells, parent := strings.Split(row, "|"), ""
			for _, span := range codeSpan.FindAllStringSubmatch(cells[1], -1) {
				own, name := splitKey(span[1])
				if own != "" {
					parent = own
				}
				defaults[parent+name] = strings.TrimSpace(cells[2])
			}
		}
	}
	return defaults
}

// splitKey leaves the separator on the parent.
func splitKey(key string) (parent, name string) {
	at := strings.LastIndex(key, ":") + 1
	return key[:at], key[at:]
}

func isCovered(key string, rows map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(rows)), func(row string) bool { return key == row || strings.HasPrefix(key, row+"::") })
}

type setting struct {
	// ours is unset for the keys of the Collector's own structs, which a README may leave to the Collector's docs.
	ours, isBlock, isZero bool
}

func settingsOf(config component.Config) map[string]setting {
	settings := map[string]setting{}
	addSettings(settings, "", reflect.ValueOf(config).Elem())
	return settings
}

func addSettings(settings map[string]setting, prefix string, block reflect.Value) {
	for field, value := range block.Fields() {
		tag, tagged := field.Tag.Lookup("mapstructure")
		name, options, _ := strings.Cut(tag, ",")
		if !tagged || name == "-" {
			continue
		}
		if strings.HasPrefix(value.Type().Name(), "Optional[") {
			value = value.FieldByName("value")
		}
		if options == "squash" {
			addSettings(settings, prefix, value)
			continue
		}
		isBlock := value.Kind() == reflect.Struct
		settings[prefix+name] = setting{strings.HasPrefix(block.Type().PkgPath(), ownModule), isBlock, value.IsZero()}
		if isBlock {
			addSettings(settings, prefix+name+"::", value)
		}
	}
}
