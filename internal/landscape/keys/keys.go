// Package keys describes a step as a small set of CHANNEL:value strings, so that steps of different runs can be
// compared. A key holds no free text, and an identifier only as a hash.
package keys

import (
	"math"
	"slices"
	"strings"
)

// Version changes whenever a step would get other keys. Sets of different versions must not be compared.
const Version = 1

// Channel is the part of a key before the colon.
type Channel string

// The channels.
const (
	Tool     Channel = "TOOL"
	Action   Channel = "ACTION"
	Command  Channel = "CMD"
	Observed Channel = "OBS"
	Target   Channel = "TARGET"
	Kind     Channel = "KIND"
	Phase    Channel = "PHASE"
	Source   Channel = "SOURCE"
	Novelty  Channel = "QUERY_NOVELTY"
	Evidence Channel = "EVIDENCE_COUNT"
)

// Channels lists them all.
var Channels = []Channel{Tool, Action, Command, Observed, Target, Kind, Phase, Source, Novelty, Evidence}

// Key is the key with the given value.
func (c Channel) Key(value string) string { return string(c) + ":" + value }

// Split takes a key apart.
func Split(key string) (Channel, string) {
	channel, value, _ := strings.Cut(key, ":")
	return Channel(channel), value
}

// SplitTarget takes the value of a TARGET key apart.
func SplitTarget(value string) (name, hash string) {
	end := strings.LastIndexByte(value, '=')
	return value[:max(0, end)], value[end+1:]
}

// Set is keys in sorted order, each once.
type Set []string

// NewSet sorts keys in place.
func NewSet(keys ...string) Set {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Has reports whether the set holds that value of the channel.
func (s Set) Has(c Channel, value string) bool {
	_, found := slices.BinarySearch(s, c.Key(value))
	return found
}

// First is the channel's first value, or empty.
func (s Set) First(c Channel) string {
	for _, key := range s {
		if len(key) > len(c) && key[len(c)] == ':' && key[:len(c)] == string(c) {
			return key[len(c)+1:]
		}
	}
	return ""
}

// Without returns the keys that drop does not match. It leaves s as it is.
func (s Set) Without(drop func(key string) bool) Set {
	if !slices.ContainsFunc(s, drop) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), drop)
}

// ID is equal for equal sets.
func (s Set) ID() string { return strings.Join(s, "\x00") }

// Step is one action with its result.
type Step struct {
	// Number is that of the run's step.
	Number int `json:"n"`
	Keys   Set `json:"k"`
}

// Weights says how telling each key is: the fewer steps hold it, the more.
type Weights map[string]float64

// Weigh gives each key its inverse frequency among sets.
func Weigh(sets []Set) Weights {
	w := Weights{}
	for _, set := range sets {
		for _, key := range set {
			w[key]++
		}
	}
	for key, holders := range w {
		w[key] = math.Log(float64(1+len(sets)) / (1 + holders))
	}
	return w
}

// Of is the key's weight. One that was never seen weighs 1.
func (w Weights) Of(key string) float64 {
	if weight, seen := w[key]; seen {
		return weight
	}
	return 1
}
