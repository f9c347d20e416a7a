package investigation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// GapUnlisted is the code of the gap for resources that are gone with no delete.
const GapUnlisted = "missing-from-resource-list"

// lookForSilentLosses covers what a search for deletes is blind to: a write of a
// parent drops children, and a move changes an id, without any delete being logged.
func (v *Investigation) lookForSilentLosses() {
	writes := map[string]*activity.Event{}
	var parents, moves []*activity.Event
	for i := range v.set.Log.Events {
		event := &v.set.Log.Events[i]
		if event.Status != activity.Succeeded || event.Verb != activity.Write && event.Verb != activity.Move || !v.scope.holdsTime(event.Time) {
			continue
		}
		holdsList := catalog.Of(event.Resource.Type()).Inline != nil
		switch {
		case event.Verb == activity.Move && v.scope.holdsGroup(event.Resource):
			moves = append(moves, event)
		case holdsList && v.scope.holdsGroup(event.Resource):
			if writes[event.Resource.Key()] == nil {
				parents = append(parents, event)
			}
			writes[event.Resource.Key()] = event
		}
	}
	v.findDroppedByUpdate(writes)
	v.findVanished(writes, moves)
	v.findUnlisted()
	v.checkAskedChildren(writes)
	if len(v.Deletions) > 0 {
		return
	}
	if len(parents) > 0 {
		var names []string
		for _, event := range parents {
			names = append(names, event.Resource.Name())
		}
		v.note("A write of a parent can drop subnets, rules, routes or access policies and log no delete. Written in this window: %s.", phrase.Some(names, 5))
	}
	for _, event := range moves[:min(len(moves), 3)] {
		v.note("Resources were moved out of %s at %s. A move changes their ids and deletes nothing.", event.Resource.Group().Name(), phrase.Clock(event.Time))
	}
}

func (v *Investigation) note(format string, values ...any) {
	v.Result.Summary.Notes = append(v.Result.Summary.Notes, fmt.Sprintf(format, values...))
}

// findDroppedByUpdate reads an applied update's lists, before and after.
func (v *Investigation) findDroppedByUpdate(writes map[string]*activity.Event) {
	for _, apply := range v.Analysis.Applies {
		if apply.Plan == nil || !v.applyInWindow(apply) {
			continue
		}
		for _, change := range apply.Plan.Changes {
			if !change.Actions.Update() {
				continue
			}
			id, _ := change.Old().Target()
			list := catalog.Of(id.Type()).Inline
			if list == nil {
				continue
			}
			applied := writes[id.Key()] != nil || apply.Log != nil && slices.ContainsFunc(apply.Log.Steps, func(step terraform.Step) bool { return step.Done && step.Address == change.Address })
			if dropped := change.Drops(list.Attribute); applied && len(dropped) > 0 && v.scope.holdsGroup(id) {
				v.Result.Findings = append(v.Result.Findings, result.Finding{
					Rule: "dropped-by-parent-write", Severity: result.SeverityHigh, ResourceID: id.String(), TerraformAddress: change.Address,
					Message:  fmt.Sprintf("Terraform's update of %s dropped %s from its %s. Azure logs no delete for that.", change.Address, phrase.Some(dropped, 5), list.Noun),
					Remedy:   "Declare them in one place only: inline in the parent, or as resources of their own.",
					Evidence: []result.Citation{change.Place.Showing("the plan's list is shorter after the update")},
				})
			}
		}
	}
}

// findVanished takes what a later plan found gone, and no deletion explains. A vanished id is not proof of a deletion.
func (v *Investigation) findVanished(writes map[string]*activity.Event, moves []*activity.Event) {
	if len(v.set.Terraform.Plans) == 0 {
		return
	}
	explained := map[string]bool{}
	for _, d := range v.Analysis.Deletions {
		explained[d.Resource.Key()] = true
	}
	var names []string
	var first resourceid.ID
	for _, plan := range v.set.Terraform.Plans {
		for _, change := range plan.Drift {
			id, effect := change.Old().Target()
			if !change.Actions.Delete() || effect != terraform.Deletes || explained[id.Key()] || !v.scope.holds(id, change.Address) {
				continue
			}
			explained[id.Key()] = true
			if write := writes[id.Parent().Key()]; write != nil {
				v.Result.Findings = append(v.Result.Findings, result.Finding{
					Rule: "dropped-by-parent-write", Severity: result.SeverityHigh, ResourceID: id.String(), TerraformAddress: change.Address,
					Message:  change.Address + " is gone and no delete is logged. " + v.parentSuspect(write),
					Evidence: []result.Citation{change.Place.Showing("the plan found it gone"), write.Place.Showing("its parent was written")},
				})
				continue
			}
			if names = append(names, change.Address); first.IsZero() {
				first = id
			}
		}
	}
	if len(names) == 0 {
		return
	}
	reason := "It may have gone outside the span of the log, been moved, or been dropped by a write of its parent."
	if len(moves) > 0 {
		reason = fmt.Sprintf("Resources were moved out of %s at %s, which changes their ids and deletes nothing.", moves[0].Resource.Group().Name(), phrase.Clock(moves[0].Time))
	}
	v.gap("vanished-without-delete", activity.ExportCommand(first.Subscription(), noEnd, noEnd), activity.PortalSteps,
		"A plan found %s gone, and no delete in the evidence explains that. %s", phrase.Some(names, 5), reason)
}

// findUnlisted catches a log whose deletes were filtered out: Terraform had resources that a list of their group lacks.
func (v *Investigation) findUnlisted() {
	listed := map[string]bool{}
	for _, inventory := range v.set.ARM.Inventories {
		if inventory.Partial {
			return
		}
		listed[inventory.Scope.Key()] = true
		for _, resource := range inventory.Resources {
			listed[resource.ID.Group().Key()] = true
		}
	}
	delete(listed, "")
	if len(listed) == 0 || v.set.Log.Files == 0 || v.hasGap("sweep-not-logged", "vanished-without-delete") {
		return
	}
	var names []string
	var first resourceid.ID
	for _, known := range v.Analysis.Estate.All() {
		id, group := known.ID, known.ID.Group()
		wouldShow := (listed[group.Key()] || listed[group.Parent().Key()]) && id.IsTopLevel() && catalog.IsListed(id.Type())
		if wouldShow && !known.Listed() && !known.WasMade() && !v.Analysis.WasDeleted(id) && v.scope.holds(id, known.Managed.Address) {
			names, first = append(names, id.Name()), cmp.Or(first, id)
		}
	}
	if len(names) > 0 {
		v.gap(GapUnlisted, activity.ExportCommand(first.Subscription(), noEnd, noEnd), activity.PortalSteps,
			"Terraform's files have %s that the resource list lacks, and no delete in the evidence explains that: %s. The log may be filtered or of another time, or the list may be older than they are.",
			phrase.Count(len(names), "resource"), phrase.Some(names, 5))
	}
}

// checkAskedChildren keeps a question about one subnet or rule from being answered "nothing was deleted".
func (v *Investigation) checkAskedChildren(writes map[string]*activity.Event) {
	for _, asked := range v.scope.Resources {
		id := resourceid.From(asked)
		if write := writes[id.Parent().Key()]; write != nil && len(v.Deletions) == 0 {
			v.gap("parent-was-written", "Compare the parent before and after: "+changesCommand(write.Resource),
				"The parent > Activity log > the write > Change history.", "No delete of %s is logged. %s", id.Name(), v.parentSuspect(write))
		}
	}
}

func (v *Investigation) parentSuspect(write *activity.Event) string {
	caller := v.Analysis.Callers.Name(v.Analysis.Callers.Of(write))
	return fmt.Sprintf("The suspect is a write of %s by %s at %s, which replaces its list of %s as a whole.",
		write.Resource.Name(), caller, phrase.Clock(write.Time), catalog.Of(write.Resource.Type()).Inline.Noun)
}
