package report

import (
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// asPicked narrows r only if its first incident was asked for by number.
func asPicked(r *result.Result) *result.Result {
	if isPicked(r) {
		return leadIncident(r)
	}
	return r
}

func isPicked(r *result.Result) bool {
	return len(r.Incidents) > 0 && r.Incidents[0].Leads == result.LeadPicked
}

// leadIncident returns r without what belongs to its other incidents. A deletion
// that no incident lists stays, so that none is lost from a result edited by hand.
func leadIncident(whole *result.Result) *result.Result {
	if len(whole.Incidents) < 2 {
		return whole
	}
	elsewhere := map[int]bool{}
	for _, incident := range whole.Incidents[1:] {
		for _, index := range incident.Deletions {
			elsewhere[index] = true
		}
	}
	r := *whole
	r.Deletions = nil
	moved, isOwn := map[int]int{}, ownership{}
	for index := range whole.Deletions {
		d := &whole.Deletions[index]
		isOwn.note(!elsewhere[index], d.ResourceID, d.DeploymentID, groupOf(d.ResourceID))
		if !elsewhere[index] {
			moved[index], r.Deletions = len(r.Deletions), append(r.Deletions, *d)
		}
	}
	r.Summary = recount(whole.Summary, r.Deletions, moved)
	r.Deployments = slices.DeleteFunc(slices.Clone(r.Deployments), func(run result.Deployment) bool { return isOwn.deniedFor(run.ID) })
	r.Survivors = slices.DeleteFunc(slices.Clone(r.Survivors), func(s result.Survivor) bool {
		return isOwn.deniedFor(s.ResourceID) || isOwn.deniedFor(groupOf(s.ResourceID))
	})
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f result.Finding) bool {
		return len(f.Resources) > 0 && !slices.ContainsFunc(f.Resources, func(id string) bool { return !isOwn.deniedFor(id) })
	})
	return &r
}

func groupOf(id string) string { return resourceid.From(id).Group().Key() }

// ownership is true for the ids that the lead incident touches, and false for those that only others do.
type ownership map[string]bool

func (o ownership) note(isOwn bool, ids ...string) {
	for _, id := range ids {
		if key := strings.ToLower(id); key != "" {
			o[key] = o[key] || isOwn
		}
	}
}

func (o ownership) deniedFor(id string) bool {
	isOwn, known := o[strings.ToLower(id)]
	return known && !isOwn
}

// recount gives the summary of some deletions. moved maps their old indexes to their new ones.
func recount(summary result.Summary, deletions []result.Deletion, moved map[int]int) result.Summary {
	counts, inState, isStateKnown := map[result.Outcome]int{}, 0, true
	for i := range deletions {
		d := &deletions[i]
		counts[d.Outcome]++
		isStateKnown = isStateKnown && d.InState != nil
		if d.Outcome == result.OutcomeDeleted && valueOf(d.InState) {
			inState++
		}
	}
	summary.Deleted, summary.Failed, summary.InProgress = counts[result.OutcomeDeleted], counts[result.OutcomeFailed], counts[result.OutcomeInProgress]
	summary.InState = nil
	if isStateKnown {
		summary.InState = &inState
	}
	var causes []result.CauseSummary
	for _, cause := range summary.Causes {
		var kept []int
		for _, index := range cause.Deletions {
			if to, isKept := moved[index]; isKept {
				kept = append(kept, to)
			}
		}
		if cause.Deletions = kept; len(kept) > 0 {
			causes = append(causes, cause)
		}
	}
	summary.Causes = causes
	return summary
}
