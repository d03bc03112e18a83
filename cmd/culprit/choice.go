package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value   *string
	allowed []string
}

// addChoiceFlag takes the flag's default from value. The shell completes the words.
func addChoiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed []string) {
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // The flag is new.
}

// addFormatFlag adds --format, whose default is the first of formats.
func addFormatFlag(cmd *cobra.Command, formats ...string) *string {
	format := formats[0]
	addChoiceFlag(cmd, &format, "format", "what to print", formats)
	return &format
}

func namesOf[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return strings.Join(c.allowed, "|") }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}
