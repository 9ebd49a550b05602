// Package run is `asplanned run`.
package run
