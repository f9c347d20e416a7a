package audit

import (
	"path"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// suppressionOf returns the first suppression in force that covers all of the resources, or nil.
func (a *audit) suppressionOf(rule string, actor identity.Actor, resources ...resourceid.ID) *result.Suppression {
	for i := range a.Suppressions {
		s := &a.Suppressions[i]
		isLeftOut := func(id resourceid.ID) bool { return s.Resource != "" && !covers(s.Resource, id) }
		if a.Now.Before(s.Expires) && (s.Rule == "" || s.Rule == rule) && (s.Caller == "" || a.isCaller(s.Caller, actor)) && !slices.ContainsFunc(resources, isLeftOut) {
			return s
		}
	}
	return nil
}

// literal leaves * as the only character with a meaning in a pattern.
var literal = strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`)

func covers(pattern string, id resourceid.ID) bool {
	pattern = literal.Replace(strings.ToLower(strings.TrimRight(pattern, "/")))
	for ; !id.IsZero(); id = id.Parent() {
		if matches, _ := path.Match(pattern, id.Key()); matches {
			return true
		}
	}
	return false
}
