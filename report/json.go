package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"unicode/utf8"

	"github.com/tidwall/pretty"

	"github.com/azforensics/azforensics/forensics/result"
)

// writeJSON encodes a list one entry at a time, so that a large report is never in memory whole.
func writeJSON(out *bufio.Writer, r *result.Result) error {
	var encoder jsonEncoder
	separator := "{\n"
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		fmt.Fprintf(out, "%s  %q: ", separator, field.Tag.Get("json"))
		separator = ",\n"
		if value.Kind() != reflect.Slice {
			if err := encoder.write(out, value.Addr().Interface(), "  "); err != nil {
				return err
			}
			continue
		}
		out.WriteByte('[')
		for i := range value.Len() {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString("\n    ")
			if err := encoder.write(out, value.Index(i).Addr().Interface(), "    "); err != nil {
				return err
			}
		}
		if value.Len() > 0 {
			out.WriteString("\n  ")
		}
		out.WriteByte(']')
	}
	out.WriteString("\n}\n")
	return nil
}

// encodeJSON writes any value as indented JSON that is safe to print in a terminal or a pipeline's log.
func encodeJSON(w io.Writer, value any) error {
	if err := new(jsonEncoder).write(w, value, ""); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

type jsonEncoder struct{ compact bytes.Buffer }

func (e *jsonEncoder) write(w io.Writer, value any, prefix string) error {
	e.compact.Reset()
	if err := json.NewEncoder(&e.compact).Encode(value); err != nil {
		return err
	}
	indented := pretty.PrettyOptions(inertJSON(e.compact.Bytes()), &pretty.Options{Prefix: prefix, Indent: "  "})
	_, err := w.Write(bytes.TrimSpace(indented))
	return err
}

// inertJSON escapes what the encoder lets through. The values stay the same.
func inertJSON(encoded []byte) []byte {
	encoded = bytes.TrimSpace(encoded)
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
