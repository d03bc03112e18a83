//go:generate mdatagen metadata.yaml

// Package judgeextension asks a language model for a second opinion on the runs that the root_cause processor is unsure of.
package judgeextension
