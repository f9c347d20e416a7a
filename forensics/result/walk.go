package result

import (
	"reflect"
	"time"
)

// Normalize makes r keep the JSON contract: no null lists, and every time in UTC.
func (r *Result) Normalize() {
	r.SchemaVersion = SchemaVersion
	walk(reflect.ValueOf(r).Elem(), func(v reflect.Value) {
		if v.Kind() == reflect.Slice && v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		} else if v.Type() == timeType {
			moment, _ := v.Addr().Interface().(*time.Time)
			*moment = moment.UTC()
		}
	})
}

// RewriteText replaces every free-text value in r, in place. Enumerations such
// as [Cause] keep their values. Text that two entries share is visited twice.
func (r *Result) RewriteText(rewrite func(string) string) {
	walk(reflect.ValueOf(r).Elem(), func(v reflect.Value) {
		if v.Type() == textType && v.Len() > 0 {
			v.SetString(rewrite(v.String()))
		}
	})
}

var (
	timeType = reflect.TypeFor[time.Time]()
	textType = reflect.TypeFor[string]()
)

// walk uses reflection so that a new field cannot escape either pass.
func walk(v reflect.Value, visit func(reflect.Value)) {
	visit(v)
	switch kind := v.Kind(); {
	case kind == reflect.Pointer && !v.IsNil():
		walk(v.Elem(), visit)
	case kind == reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	case kind == reflect.Struct && v.Type() != timeType:
		for i := range v.NumField() {
			walk(v.Field(i), visit)
		}
	}
}
