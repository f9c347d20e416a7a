package investigation

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func capitalized(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// some names the first few of a list.
func some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func clock(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04:05 UTC") }

var plainArgument = regexp.MustCompile(`^[\w/][\w./-]*$`)

// argument puts a name from the evidence into a command only if no shell could misread it.
func argument(name, placeholder string) string {
	if plainArgument.MatchString(name) {
		return name
	}
	return placeholder
}
