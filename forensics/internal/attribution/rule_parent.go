package attribution

import (
	"time"

	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleParent = "parent"

// loggedChild: a few children, role assignments among them, are logged when their parent takes them.
func (a *Analysis) loggedChild(d *Deletion) *Verdict {
	request := d.Request
	if request == nil || request.Sender == removal.ByDeployment && sweepable(d) {
		return nil
	}
	for above := d.Resource.Parent(); !above.IsZero() && !above.IsGroup(); above = above.Parent() {
		for _, parent := range a.byKey[above.Key()] {
			start, _ := parent.span()
			if parent.Request == nil || parent.Outcome == result.OutcomeFailed {
				continue
			}
			if !parent.Request.HasStart() && !request.HasStart() {
				start = start.Add(-30 * time.Minute)
			}
			if !within(request.Start(), start, stillRunningUntil(parent, 15*time.Minute)) {
				continue
			}
			verdict := wentWith(ruleParent, result.ViaParent, parent, "It went with "+parent.Resource.Name()+", which it lay under.")
			sameRequest := sharesCorrelation(request, parent.Request)
			switch {
			case request.Sender == removal.ByParent:
				return verdict.confirm("a delete of its own: Azure authorized it as the parent's delete")
			case sameRequest && !request.HasStart() && (parent.Request.HasStart() || !sweepable(d)):
				return verdict.confirm("a delete of its own: it has the parent's correlation id and no request of its own")
			case !request.HasStart() || request.Actor != parent.Request.Actor && !a.isPerson(request) || sameRequest && !sweepable(d):
				return verdict.doubt("a delete of its own, while the parent was being deleted")
			}
		}
	}
	return nil
}
