package attribution

import (
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleGroupContents = "group-contents"

// groupContents: deleting a group logs each resource in it under the group's
// correlation id, authorized as the group's delete and with no Started event.
func (a *Analysis) groupContents(d *Deletion) *Verdict {
	group := d.Resource.Group()
	if d.Request == nil || group.IsZero() || d.Resource.IsGroup() {
		return nil
	}
	request := d.Request
	deleted, sameRequest := a.groupDeletion(group, request)
	authorized := request.Sender == removal.ByGroup
	if deleted == nil && authorized {
		return wentWith(ruleGroupContents, result.ViaResourceGroup, a.unseenGroup(d), "Its delete was authorized as the delete of its resource group.").
			doubt("the group's own delete is not in the evidence")
	}
	if deleted == nil {
		return nil
	}
	verdict := wentWith(ruleGroupContents, result.ViaResourceGroup, deleted, "It went when resource group "+deleted.Resource.Name()+" was deleted.")
	switch {
	case authorized && (sameRequest || !deleted.Contested):
		return verdict.confirm("a delete of its own: Azure authorized it as the group's delete")
	case authorized:
		return verdict.doubt("another request to delete the group")
	case request.Sender != removal.Own || d.match >= byLogLine || !sameRequest && request.HasStart():
		return nil
	case request.HasStart() && request.Actor == deleted.Request.Actor:
		return verdict.doubt("a delete of its own by the same client, while the group was being deleted")
	case sameRequest:
		return verdict.confirm("a delete of its own: it carries the correlation id of the group's delete")
	case request.Actor == "" || request.Actor == deleted.Request.Actor:
		return verdict.doubt("a delete of its own, while the group was being deleted")
	}
	return nil
}

// groupDeletion finds the delete of a group that was running at the time of a request.
func (a *Analysis) groupDeletion(group resourceid.ID, request *removal.Request) (found *Deletion, sameRequest bool) {
	for _, deleted := range a.byKey[group.Key()] {
		if deleted.Request == nil {
			continue
		}
		// Exports round their times differently, which can put a content just before its group.
		from, until := deleted.Requests[0].Start().Add(-time.Second), stillRunningUntil(deleted, 30*time.Minute)
		if !deleted.Requests[0].HasStart() {
			from = from.Add(-24 * time.Hour)
		}
		if !within(request.Start(), from, until) || request.Sender != removal.ByGroup && request.Start().After(stillRunningUntil(deleted, skew)) {
			continue
		}
		for _, attempt := range deleted.Requests {
			if attempt.Correlation() == request.Correlation() && attempt.Correlation() != "" {
				return deleted, true
			}
		}
		if deleted.Requests[0].HasStart() || request.Sender == removal.ByGroup {
			found = deleted
		}
	}
	return found, false
}

// stillRunningUntil is the end of a delete, plus a margin for what is logged after it.
func stillRunningUntil(d *Deletion, margin time.Duration) time.Time {
	_, end := d.span()
	if d.Outcome == result.OutcomeInProgress {
		return end.Add(24 * time.Hour)
	}
	return end.Add(margin)
}

// unseenGroup stands in for a group's delete that an export filtered out. It is
// given a cause for its contents to take, but is not reported itself.
func (a *Analysis) unseenGroup(content *Deletion) *Deletion {
	request := *content.Request
	request.Sender = removal.Own
	group := &Deletion{Inferred: true, Removal: &removal.Removal{
		Resource: content.Resource.Group(), Type: strings.ToLower(resourceid.GroupType), Outcome: result.OutcomeInProgress,
		Time: content.Time, Request: &request, Requests: []*removal.Request{&request},
	}}
	a.decide(group)
	return group
}
