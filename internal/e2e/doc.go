// Package e2e tests the built Collector as a black box. Slow tests have the build tag integration,
// and the soak has the tag soak.
package e2e
