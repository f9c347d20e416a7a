package preflight

import (
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// mostNamed is how many of a list a sentence spells out.
const mostNamed = 5

// isWhole reports whether id is one, with no part unknown.
func isWhole(id resourceid.ID) bool {
	return !id.IsZero() && !strings.Contains(id.String(), template.UnknownText)
}
