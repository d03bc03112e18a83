//go:generate mdatagen metadata.yaml

// Package verdictexporter sends the verdicts that the root_cause processor wrote on spans to a file, a webhook,
// Slack, Alertmanager or an OTLP logs endpoint.
package verdictexporter
