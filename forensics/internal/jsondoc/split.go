// Package jsondoc finds the JSON documents in a saved command output, which may
// have warnings around them or stop in the middle.
package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/result"
)

// Document is one top-level object or array.
type Document struct {
	gjson.Result
	// Damage names the place and cause when the document is not valid JSON.
	Damage error
}

// documentStart tells a JSON array from a line such as "[command]terraform show".
var documentStart = regexp.MustCompile(`(?m)^[ \t]*(?:\{\s*["}]|\[\s*[{\]])`)

// Split returns the documents of text in order.
func Split(text string) []Document {
	var documents []Document
	for offset := 0; ; {
		start := documentStart.FindStringIndex(text[offset:])
		if start == nil {
			return documents
		}
		offset += start[0] + strings.IndexAny(text[offset+start[0]:], "{[")
		var document Document
		gjson.ForEachLine(text[offset:], func(first gjson.Result) bool {
			document.Result = first
			return false
		})
		if !gjson.Valid(document.Raw) {
			document.Damage = locate(text, offset, document.Raw)
		}
		documents = append(documents, document)
		offset += max(1, len(document.Raw))
	}
}

// Whole returns the elements of a list that are valid on their own.
func Whole(list gjson.Result) []gjson.Result {
	var whole []gjson.Result
	if list.IsArray() {
		list.ForEach(func(_, element gjson.Result) bool {
			if element.IsObject() && gjson.Valid(element.Raw) {
				whole = append(whole, element)
			}
			return true
		})
	}
	return whole
}

// DamageGap reports a file of which only some records could be read.
func DamageGap(file string, kept int, damage error) result.Gap {
	return result.Gap{
		Code:    "damaged-file",
		File:    file,
		Message: fmt.Sprintf("%s is damaged (%v). %d whole records were kept; the rest is unseen.", file, damage, kept),
		Remedy:  "Export the file again, straight to disk, and check that the command finished.",
	}
}

func locate(text string, offset int, raw string) error {
	err := json.Unmarshal([]byte(raw), new(struct{}))
	var syntax *json.SyntaxError
	if !errors.As(err, &syntax) {
		return errors.New("not valid JSON")
	}
	end := min(len(text), offset+int(syntax.Offset))
	return fmt.Errorf("line %d: %w", 1+strings.Count(text[:end], "\n"), err)
}
