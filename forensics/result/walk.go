package result

import (
	"reflect"
	"time"
)

// Normalize makes r keep the JSON contract: no null lists, and every time in UTC.
func (r *Result) Normalize() {
	r.SchemaVersion = SchemaVersion
	r.walk(func(t reflect.Type) visitor {
		switch {
		case t == timeType:
			return func(v reflect.Value) {
				moment, _ := reflect.TypeAssert[*time.Time](v.Addr())
				*moment = moment.UTC()
			}
		case t.Kind() == reflect.Slice:
			// It has no capacity, so all may share it.
			empty := reflect.MakeSlice(t, 0, 0)
			return func(v reflect.Value) {
				if v.IsNil() {
					v.Set(empty)
				}
			}
		}
		return nil
	})
}

// RewriteText replaces every free-text value in r, in place. Enumerations such
// as [Cause] keep their values. Text that two entries share is visited twice.
func (r *Result) RewriteText(rewrite func(string) string) {
	r.walk(func(t reflect.Type) visitor {
		if t != textType {
			return nil
		}
		return func(v reflect.Value) {
			if text := v.String(); text != "" {
				v.SetString(rewrite(text))
			}
		}
	})
}

var (
	timeType = reflect.TypeFor[time.Time]()
	textType = reflect.TypeFor[string]()
)

// A visitor handles the values of one type.
type visitor func(reflect.Value)

// walk uses reflection so that a new field cannot escape either pass. visitorOf is nil for a type of no interest.
func (r *Result) walk(visitorOf func(reflect.Type) visitor) {
	walkerOf(reflect.TypeFor[Result](), visitorOf)(reflect.ValueOf(r).Elem())
}

// walkerOf visits a value and then what it holds. It is nil when neither is of interest.
func walkerOf(t reflect.Type, visitorOf func(reflect.Type) visitor) visitor {
	own, contents := visitorOf(t), contentsWalkerOf(t, visitorOf)
	switch {
	case own == nil:
		return contents
	case contents == nil:
		return own
	}
	return func(v reflect.Value) {
		own(v)
		contents(v)
	}
}

func contentsWalkerOf(t reflect.Type, visitorOf func(reflect.Type) visitor) visitor {
	if t.Kind() == reflect.Struct && t != timeType {
		return fieldsWalkerOf(t, visitorOf)
	}
	if t.Kind() != reflect.Pointer && t.Kind() != reflect.Slice {
		return nil
	}
	switch element := walkerOf(t.Elem(), visitorOf); {
	case element == nil:
		return nil
	case t.Kind() == reflect.Pointer:
		return func(v reflect.Value) {
			if !v.IsNil() {
				element(v.Elem())
			}
		}
	default:
		return func(v reflect.Value) {
			for i := range v.Len() {
				element(v.Index(i))
			}
		}
	}
}

func fieldsWalkerOf(t reflect.Type, visitorOf func(reflect.Type) visitor) visitor {
	var indexes []int
	var walkers []visitor
	for i := range t.NumField() {
		if walk := walkerOf(t.Field(i).Type, visitorOf); walk != nil {
			indexes, walkers = append(indexes, i), append(walkers, walk)
		}
	}
	return func(v reflect.Value) {
		for i, walk := range walkers {
			walk(v.Field(indexes[i]))
		}
	}
}
