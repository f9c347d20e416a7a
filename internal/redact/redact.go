// Package redact replaces the identifiers in a result with stand-ins, so that a
// report can be shared and still make sense: one name always gets one stand-in.
//
// It works from the result alone. Of a sentence it keeps what the phrasebook
// shows to be this program's own, and every other word is a name.
package redact

import (
	"reflect"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

// Note is added to a redacted result.
const Note = "This report is redacted: names, ids, addresses and IPs are stand-ins, and its commands will not run as they are."

// ownFields hold the tool's or Azure's vocabulary, by their names in JSON.
// A field that is not listed here is redacted, so a new one is safe by default.
var ownFields = setOf("tool_version rule code kind mode state lane resource_type language key location sku size ignore_changes")

// Result returns a redacted copy of r.
func Result(r *result.Result) *result.Result {
	r, reasons := withoutReasons(withoutWasValues(withoutPeoplesText(withoutDriftValues(withoutAllowEntries(r)))))
	names := newNames()
	rewrite(reflect.ValueOf(r), "", func(field, text string) string {
		names.learn(field, text)
		return text
	})
	names.seal(reasons)
	done := map[string]string{}
	redacted, _ := rewrite(reflect.ValueOf(r), "", func(field, text string) string {
		switch {
		case field == "sha256":
			return ""
		case ownFields[field] || text == withheld || field == "arguments":
			return text
		case nameFields[field] != "" && !strings.HasPrefix(text, "/"):
			return names.whole(text, nameFields[field])
		}
		if _, seen := done[text]; !seen {
			done[text] = names.inText(text)
		}
		return done[text]
	}).Interface().(*result.Result)
	for i := range redacted.Recovery {
		step := &redacted.Recovery[i]
		step.Arguments = names.inArguments(step.Arguments)
		for _, commands := range [][]result.ShellCommand{step.First, step.Then} {
			for j := range commands {
				commands[j].Arguments = names.inArguments(commands[j].Arguments)
			}
		}
	}
	redacted.Summary.Notes = append(redacted.Summary.Notes, Note)
	return redacted
}

var (
	timeType      = reflect.TypeFor[time.Time]()
	textType      = reflect.TypeFor[string]()
	attributeType = reflect.TypeFor[result.DriftAttribute]()
)

// attributeField tells the path of an attribute from that of a file.
const attributeField = "attribute"

// rewrite copies v with each text changed. Enumerations have types of their own, and stay.
func rewrite(v reflect.Value, field string, change func(field, text string) string) reflect.Value {
	switch kind := v.Kind(); {
	case v.Type() == textType && v.Len() > 0:
		return reflect.ValueOf(change(field, v.String()))
	case kind == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(rewrite(v.Elem(), field, change))
		return copied
	case kind == reflect.Slice && !v.IsNil():
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			copied.Index(i).Set(rewrite(v.Index(i), field, change))
		}
		return copied
	case kind == reflect.Struct && v.Type() != timeType:
		copied := reflect.New(v.Type()).Elem()
		for i := range v.NumField() {
			name, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
			if v.Type() == attributeType && name == "path" {
				name = attributeField
			}
			copied.Field(i).Set(rewrite(v.Field(i), name, change))
		}
		return copied
	}
	return v
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
