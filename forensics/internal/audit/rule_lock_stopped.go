package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleLockStopped = "lock-stopped-delete"

// lockStopped: a lock is all that kept a resource from being deleted.
func (a *audit) lockStopped(o *origin, deletions []*deletion) []*deletion {
	saysLocked := func(d *deletion) bool { return strings.EqualFold(a.described[d].Error, "ScopeLocked") }
	stopped, rest := split(deletions, func(d *deletion) bool {
		// The portal's export has no error codes.
		givesNoReason := d.Request != nil && d.Request.Last != nil && d.Request.Last.ErrorCode == ""
		return d.Outcome == result.OutcomeFailed && (saysLocked(d) || givesNoReason && a.estate.isLocked(d.Resource))
	})
	a.report(ruleLockStopped, o, stopped, func(finding *result.Finding, part *origin) {
		finding.Severity = result.SeverityMedium
		if slices.ContainsFunc(part.Members, func(d *deletion) bool { return holdsData(d) || d.Resource.IsGroup() }) {
			finding.Severity = result.SeverityHigh
		}
		sureness := ""
		if !slices.ContainsFunc(part.Members, saysLocked) {
			sureness = " (likely: the log gives no reason, and a lock covers it)"
		}
		sender := cmp.Or(a.analysis.Callers.Name(o.Actor), "an unnamed caller")
		if o.Run != nil && o.Cause != result.CauseUnknown {
			sender = o.Run.Title()
		}
		finding.Message = fmt.Sprintf("A lock stopped %s from deleting %s%s.", sender, phrase.Count(len(part.Members), "resource"), sureness)
		finding.Remedy = "Leave the lock in place until you know why the delete was sent: it may be sent again."
	})
	return rest
}
