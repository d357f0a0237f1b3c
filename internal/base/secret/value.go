package secret

import (
	"reflect"
	"slices"
	"strings"
)

// HideIn returns a copy of value with the secrets hidden in every string that its
// JSON would show, so that a field which is added later is covered too. Fields
// with one of the exact names in JSON stay as they are, as do named kinds of string.
func HideIn[T any](s *Set, value T, exact ...string) T {
	s.hideIn(reflect.ValueOf(&value).Elem(), exact)
	return value
}

// hideIn changes v, after it has copied whatever v shares with other values.
func (s *Set) hideIn(v reflect.Value, exact []string) {
	hidden := func(original reflect.Value) reflect.Value {
		copied := reflect.New(original.Type()).Elem()
		copied.Set(original)
		s.hideIn(copied, exact)
		return copied
	}
	switch kind := v.Kind(); {
	case v.IsZero():
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(s.Hide(v.String()))
	case kind == reflect.Pointer:
		v.Set(hidden(v.Elem()).Addr())
	case kind == reflect.Interface:
		v.Set(hidden(v.Elem()))
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			s.hideIn(v.Index(i), exact)
		}
	case kind == reflect.Map:
		copied := reflect.MakeMap(v.Type())
		for key, element := range v.Seq2() {
			copied.SetMapIndex(hidden(key), hidden(element))
		}
		v.Set(copied)
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" && !slices.Contains(exact, name) {
				s.hideIn(value, exact)
			}
		}
	}
}
