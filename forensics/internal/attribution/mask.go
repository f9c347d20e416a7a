package attribution

import (
	"regexp"
	"strings"
)

// hiddenPart is what pipelines and people put in place of part of an id, and what
// Terraform prints for the middle of a long one.
var hiddenPart = regexp.MustCompile(`(?i)\*{3,}|\.\.\.|…|\[[^/\]]*\]|<[^/>]*>|\{[^/}]*\}|x{4,}(?:-x+)*|\bredacted\b|` +
	`/subscriptions/[a-z_-]*(?:subscription|sub|my)[a-z_-]*/`)

func isMasked(id string) bool { return id == "" || hiddenPart.MatchString(id) }

// mask is a printed id, as the pieces that were left readable.
type mask []string

func newMask(id string) mask { return hiddenPart.Split(strings.ToLower(id), -1) }

func (m mask) matches(id string) bool {
	id = strings.ToLower(id)
	if len(m) == 1 {
		return id == m[0]
	}
	rest, ok := strings.CutPrefix(id, m[0])
	for _, piece := range m[1 : len(m)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, m[len(m)-1])
}

// keepsName reports whether the last segment is readable, so that a match is of that very resource.
func (m mask) keepsName() bool { return strings.Contains(m[len(m)-1], "/") }
