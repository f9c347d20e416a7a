package preflight

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 4
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

var plainWord = regexp.MustCompile(`^\w[\w.-]*$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// isWhole reports whether id is one, with no part unknown.
func isWhole(id resourceid.ID) bool {
	return !id.IsZero() && !strings.Contains(id.String(), template.UnknownText)
}
