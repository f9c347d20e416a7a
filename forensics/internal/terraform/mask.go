package terraform

import (
	"regexp"
	"strings"
)

// hiddenPart is what pipelines and people put in place of part of an id, and what
// Terraform prints for the middle of a long one.
var hiddenPart = regexp.MustCompile(`(?i)\*{3,}|\.\.\.|…|\[[^/\]]*\]|<[^/>]*>|\{[^/}]*\}|x{4,}(?:-x+)*|\bredacted\b|` +
	`/subscriptions/[a-z_-]*(?:subscription|sub|my)[a-z_-]*/`)

// IsMasked reports whether a printed id or name is missing, or has a hidden part.
func IsMasked(id string) bool { return id == "" || hiddenPart.MatchString(id) }

// Mask is a printed id, as the pieces that were left readable.
type Mask []string

// NewMask reads a printed id.
func NewMask(id string) Mask { return hiddenPart.Split(strings.ToLower(id), -1) }

// Matches reports whether id could have been printed so.
func (m Mask) Matches(id string) bool {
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

// KeepsName reports whether the last segment is readable, so that a match is of that very resource.
func (m Mask) KeepsName() bool { return strings.Contains(m[len(m)-1], "/") }
