package report

import (
	"regexp"
	"strings"
	"unicode"
)

// pipelineCommand is obeyed anywhere in a line of an Azure Pipelines or GitHub Actions log.
var pipelineCommand = regexp.MustCompile(`(?i)##(vso)?\[`)

// These match the only addresses that a report makes links of.
var (
	documentation = regexp.MustCompile(`^https://learn\.microsoft\.com/[\w/-]+$`)
	pipelineRun   = regexp.MustCompile(`^https://(?:github\.com/[\w.-]+/[\w.-]+/actions/runs/\d+(?:/attempts/\d+)?` +
		`|(?:dev\.azure\.com/[\w-]+|[\w-]+\.visualstudio\.com)/[\w.%-]+/_build/results\?buildId=\d+)$`)
)

func (s span) isLink() bool {
	switch s.style {
	case styleLink:
		return documentation.MatchString(s.text)
	case styleRunLink:
		return pipelineRun.MatchString(s.text)
	}
	return false
}

// inert returns text as one line that can steer neither a terminal nor a pipeline's log.
func inert(text string) string {
	if !isPrintableASCII(text) {
		text = strings.Map(func(r rune) rune {
			switch {
			case unicode.IsSpace(r):
				return ' '
			case isSteering(r):
				return unicode.ReplacementChar
			}
			return r
		}, text)
	}
	return inertJoin(text)
}

// inertJoin is for text made of inert parts, which can still join into a command.
func inertJoin(text string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return pipelineCommand.ReplaceAllString(text, "##$1 [")
}

// inertLines is inert for text whose line breaks are meant.
func inertLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, text := range lines {
		lines[i] = inertStart(inert(text))
	}
	return lines
}

// inertStart breaks the "::" that GitHub Actions obeys at the start of a line.
func inertStart(text string) string {
	if strings.HasPrefix(strings.TrimLeft(text, " "), "::") {
		return strings.Replace(text, "::", ": :", 1)
	}
	return text
}

func isSteering(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
