// Package browsertest opens the HTML report of bin/culprit in Chromium. It is a module of its own so that users of
// Culprit do not depend on a browser's driver.
package browsertest
