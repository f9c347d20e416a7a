package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"unicode/utf8"

	"github.com/tidwall/pretty"

	"github.com/azforensics/azforensics/forensics/result"
)

// jsonBatch is how many entries of a list are encoded together.
const jsonBatch = 64

// writeJSON encodes a list a few entries at a time, so that a large report is never in memory whole.
func writeJSON(out output, r *result.Result) error {
	separator := "{\n"
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		fmt.Fprintf(out, "%s  %q: ", separator, field.Tag.Get("json"))
		separator = ",\n"
		if value.Kind() == reflect.Slice {
			if err := writeJSONList(out, value); err != nil {
				return err
			}
			continue
		}
		text, err := indentedJSON(value.Addr().Interface(), "  ")
		if err != nil {
			return err
		}
		out.put(string(text))
	}
	out.put("\n}\n")
	return nil
}

// writeJSONList encodes the next batches on other cores while it writes one.
func writeJSONList(out output, list reflect.Value) (err error) {
	type batch struct {
		text []byte
		err  error
	}
	pending := make(chan chan batch, 2*runtime.GOMAXPROCS(0))
	go func() {
		defer close(pending)
		for start := 0; start < list.Len(); start += jsonBatch {
			encoded := make(chan batch, 1)
			pending <- encoded
			go func() {
				text, err := indentedJSON(list.Slice(start, min(start+jsonBatch, list.Len())).Interface(), "  ")
				encoded <- batch{text, err}
			}()
		}
	}()
	const closing = "\n  ]"
	separator := "["
	for encoded := range pending {
		next := <-encoded
		if err = cmp.Or(err, next.err); err == nil {
			out.put(separator)
			_, err = out.Write(next.text[1 : len(next.text)-len(closing)])
			separator = ","
		}
	}
	if list.Len() == 0 {
		out.put("[]")
	} else {
		out.put(closing)
	}
	return err
}

// encodeJSON writes any value as indented JSON that is safe to print in a terminal or a pipeline's log.
func encodeJSON(w io.Writer, value any) error {
	text, err := indentedJSON(value, "")
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

func indentedJSON(value any, prefix string) ([]byte, error) {
	compact, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return bytes.TrimSpace(pretty.PrettyOptions(inertJSON(compact), &pretty.Options{Prefix: prefix, Indent: "  "})), nil
}

// inertJSON escapes what the encoder lets through. The values stay the same.
func inertJSON(encoded []byte) []byte {
	if bytes.Contains(encoded, []byte("##")) {
		encoded = bytes.ReplaceAll(encoded, []byte("##"), []byte(`\u0023\u0023`))
	}
	var escaped []byte
	copied := 0
	for i, c := range encoded {
		if c <= '~' {
			continue
		}
		if r, size := utf8.DecodeRune(encoded[i:]); isSteering(r) {
			escaped = fmt.Appendf(append(escaped, encoded[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
	}
	if copied == 0 {
		return encoded
	}
	return append(escaped, encoded[copied:]...)
}
