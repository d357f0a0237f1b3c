//go:build ignore

// All that follows the imports is appended to each Go test.
package main

import (
	"reflect"
	"testing"
)

type assertions struct{ t *testing.T }

var assert assertions

func (assertions) New(t *testing.T) assertions { return assertions{t} }

func (a assertions) Equal(expected, actual any, notes ...any) {
	a.t.Helper()
	if !reflect.DeepEqual(expected, actual) {
		a.t.Errorf("Not equal:\nexpected: %#v\nactual  : %#v", expected, actual)
	}
}
