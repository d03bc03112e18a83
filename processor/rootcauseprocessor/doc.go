//go:generate mdatagen metadata.yaml

// Package rootcauseprocessor names the step that made an AI agent's run fail, and writes the verdict into its trace.
package rootcauseprocessor
