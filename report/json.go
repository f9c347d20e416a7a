package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/tidwall/pretty"
)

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
