package audit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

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

// idleAfter is how long a suppression may match nothing before a note says so. Most runs have nothing for it.
const idleAfter = 30 * day

// noteIdleSuppressions points out those that are mistyped, or no longer needed.
func (a *audit) noteIdleSuppressions() {
	lastMatched := map[string]time.Time{}
	for i := range a.Suppressions {
		s := &a.Suppressions[i]
		key := fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.ToLower(s.Rule+"\n"+s.Resource+"\n"+s.Caller))))
		switch before := a.memory.Suppressions[key]; {
		case a.matched[s]:
			lastMatched[key] = a.Now
		case a.Now.Sub(before) <= idleAfter:
			lastMatched[key] = cmp.Or(lastMatched[key], before)
		case a.Now.Before(s.Expires):
			a.note("Suppression %d matches nothing, so check its rule, resource and caller: “%s”", i+1, s.Reason)
		}
	}
	a.memory.Suppressions = lastMatched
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
