package schema

import (
	"maps"
	"slices"
	"strings"
)

// selfContained rewrites a schema so that it refers to nothing: local references are written out, within a budget,
// and whatever cannot be followed allows anything. It also mends the dialects of model providers.
func selfContained(document any) any {
	const maxNodes = 2000
	return (&rewriter{root: document, budget: maxNodes}).schema(document, 0)
}

type rewriter struct {
	root   any
	budget int
}

func (r *rewriter) schema(node any, depth int) any {
	const maxDepth = 12
	object, isObject := node.(map[string]any)
	if r.budget--; !isObject || r.budget < 0 || depth > maxDepth {
		return node != false
	}
	if ref, ok := object["$ref"].(string); ok {
		return r.schema(r.resolve(ref), depth+1)
	}
	out := map[string]any{}
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		switch value := object[keyword]; keyword {
		case "type":
			if name, ok := value.(string); ok {
				value = strings.ToLower(name) // Gemini writes STRING.
			}
			if object["nullable"] != true {
				out[keyword] = value
			}
		case "required", "enum", "const", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems":
			out[keyword] = value
		case "items", "additionalProperties":
			if object["patternProperties"] == nil && object["prefixItems"] == nil {
				out[keyword] = r.schema(value, depth+1)
			}
		case "properties":
			properties, _ := value.(map[string]any)
			rewritten := map[string]any{}
			for _, name := range slices.Sorted(maps.Keys(properties)) {
				rewritten[name] = r.schema(properties[name], depth+1)
			}
			out[keyword] = rewritten
		case "allOf", "anyOf", "oneOf":
			// Once a branch allows anything, "exactly one" would reject good arguments.
			branches, _ := value.([]any)
			rewritten := make([]any, len(branches))
			for i, branch := range branches {
				rewritten[i] = r.schema(branch, depth+1)
			}
			out[strings.Replace(keyword, "one", "any", 1)] = rewritten
		}
	}
	return out
}

func (r *rewriter) resolve(ref string) any {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local {
		return true
	}
	node := r.root
	for key := range strings.SplitSeq(pointer, "/") {
		object, _ := node.(map[string]any)
		node = object[key]
	}
	return node
}
