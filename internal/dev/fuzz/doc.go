// Package fuzz holds the fuzz targets of exported parsers, so that they share one
// instrumented build. The others are beside their parsers; scripts/fuzz.sh runs all.
package fuzz
