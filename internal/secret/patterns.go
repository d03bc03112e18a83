package secret

import (
	"fmt"
	"regexp"
)

// Compile checks a user's patterns for Masker.Patterns.
func Compile(patterns []string) ([]*regexp.Regexp, error) {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		expression, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("%q is not a regular expression in RE2's syntax: %w", pattern, err)
		}
		if expression.MatchString("") {
			return nil, fmt.Errorf("%q matches the empty text; use + in place of *", pattern)
		}
		compiled = append(compiled, expression)
	}
	return compiled, nil
}
