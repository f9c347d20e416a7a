package investigation

import (
	"regexp"
	"strings"
)

func capitalized(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

var plainArgument = regexp.MustCompile(`^[\w/][\w./-]*$`)

// argument puts a name from the evidence into a command only if no shell could misread it.
func argument(name, placeholder string) string {
	if plainArgument.MatchString(name) {
		return name
	}
	return placeholder
}
