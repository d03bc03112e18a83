// Package culprit is the root of a set of OpenTelemetry Collector components that name the step that made an
// AI agent's run fail. The components are in processor/ and exporter/, and the command is cmd/culprit.
package culprit
