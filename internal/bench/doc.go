// Package bench measures what Culprit costs against its peers, as whole processes. It is all behind the build tag
// bench: run make bench, and see docs/cost.md.
package bench
