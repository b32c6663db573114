// Package e2e holds the tests and benchmarks that run the built binary, with
// real shells on real terminals.
package e2e
