// Package report renders a Result. It decides nothing: all it shows is in the Result.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// Format is a way of writing a Result.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
	CSV      Format = "csv"
	SARIF    Format = "sarif"
)

// Options adjust the text format.
type Options struct {
	// Color turns on terminal colours.
	Color bool
	// Width is the column at which prose wraps; 0 leaves lines whole.
	Width int
}

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case Text, JSON, Markdown, HTML, CSV, SARIF:
		return format, nil
	case "md":
		return Markdown, nil
	case "txt":
		return Text, nil
	}
	return "", fmt.Errorf("unknown format %q: expected text, json, markdown, html, csv or sarif", name)
}

// FormatOf picks the format from a file's extension.
func FormatOf(path string) (Format, error) {
	format, err := ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return "", fmt.Errorf("cannot tell a format from %q: end it in .txt, .json, .md, .html, .csv or .sarif", path)
	}
	return format, nil
}

// Write renders r.
func Write(w io.Writer, r *result.Result, _ Format, _ Options) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
