package investigation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

func (v *Investigation) listDeletions() {
	purges := v.purges()
	v.Result.Deletions = make([]result.Deletion, len(v.Deletions))
	for i, d := range v.Deletions {
		listed := v.describe(d)
		if len(purges) > 0 && d.Outcome == result.OutcomeDeleted {
			for _, purge := range purges[purgeKey(d.Resource)] {
				if !purge.Time.Before(d.Time.Add(-time.Minute)) && !listed.Purged {
					listed.Purged, listed.Evidence = true, append(listed.Evidence, purge.Place.Showing("its soft-deleted copy was purged"))
				}
			}
		}
		v.Result.Deletions[i] = listed
	}
}

func (v *Investigation) describe(d *attribution.Deletion) result.Deletion {
	listed := result.Deletion{
		ResourceID: d.Resource.String(), ResourceType: d.Resource.Type(), Time: optional(d.Time),
		Outcome: d.Outcome, Cause: d.Cause, Via: d.Via, DeletedWith: d.WithID.String(),
		Confidence: d.Confidence, Rule: d.Rule, Explanation: d.Explanation, Rival: d.Rival, RuledOut: d.RuledOut,
		Planned: d.Planned, InState: d.InState, TerraformAddress: d.Address, TriggeredBy: d.TriggeredBy,
		Inferred: d.Inferred, Recreated: d.Recreated,
		Evidence: slices.Concat(requestEvidence(d.Removal), d.Evidence),
	}
	if d.With != nil {
		listed.DeletedWith = d.With.Resource.String()
	}
	if actor := d.Actor(); actor != "" {
		listed.Caller = v.Analysis.Callers.Name(actor)
		if v.scope.Principal != "" {
			listed.ByPrincipal = new(actor == v.principal)
		}
	}
	if request := d.Source(); request != nil {
		listed.CorrelationID, listed.ClientIP = request.Correlation(), request.First.ClientIP
		if d.Outcome == result.OutcomeFailed && request.Last != nil {
			listed.Error = cmp.Or(request.Last.ErrorCode, request.Last.SubStatus)
		}
	}
	switch root := d.Root(); {
	case d.Cause == result.CauseUnknown:
		listed.TriggeredBy = ""
	case d.Run != nil:
		listed.DeploymentID = d.Run.ID.String()
	case root.Via == result.ViaTemplateDestroy:
		listed.DeploymentID = root.WithID.String()
	}
	if d.Destroy != nil && d.Destroy.Change != nil && d.Via == result.ViaItself {
		listed.Reason, listed.ForcedBy = d.Destroy.Change.Reason, slices.Clone(d.Destroy.Change.ForcedBy)
	}
	return listed
}

var outcomeWords = map[result.Outcome]string{
	result.OutcomeDeleted: "the delete succeeded",
	result.OutcomeFailed:  "the delete failed",
}

func requestEvidence(logged *removal.Removal) []result.Citation {
	request := logged.Request
	switch {
	case request == nil:
		return nil
	case request.Last == nil:
		return []result.Citation{request.First.Place.Showing("the delete was requested, and has no outcome yet")}
	case request.HasStart():
		return []result.Citation{request.First.Place.Showing("the delete was requested"), request.Last.Place.Showing(outcomeWords[logged.Outcome])}
	}
	return []result.Citation{request.Last.Place.Showing(outcomeWords[logged.Outcome])}
}

// purges are logged against a stand-in such as locations/L/deletedVaults/NAME, so only the provider and name join them.
func (v *Investigation) purges() map[string][]*activity.Event {
	found := map[string][]*activity.Event{}
	for i := range v.set.Log.Events {
		if event := &v.set.Log.Events[i]; event.Verb == activity.Purge && event.Status == activity.Succeeded {
			found[purgeKey(event.Resource)] = append(found[purgeKey(event.Resource)], event)
		}
	}
	return found
}

func purgeKey(id resourceid.ID) string {
	provider, _, _ := strings.Cut(id.Type(), "/")
	return strings.ToLower(id.Subscription() + "/" + provider + "/" + id.Name())
}

func optional(moment time.Time) *time.Time {
	if moment.IsZero() {
		return nil
	}
	return &moment
}
