//go:generate mdatagen metadata.yaml

// Package memoryextension remembers the problems that the root_cause processor finds and the fixes that people try,
// so that the next verdict says what worked.
package memoryextension
