package attribution

import (
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleUnloggedChild = "unlogged-child"

// addUnloggedChildren lists what lay under a deleted resource. Subnets, rules and
// containers leave no event, so only a state or resource list shows them.
func (a *Analysis) addUnloggedChildren() {
	a.unmatched, a.contentsLogged = map[string]*Destroy{}, map[*Deletion]bool{}
	for _, d := range a.Deletions {
		if d.Via == result.ViaResourceGroup {
			a.contentsLogged[d.With] = true
		}
	}
	for _, apply := range a.Applies {
		for _, destroy := range apply.Destroys {
			if key := removal.Key(destroy.Target); destroy.Deletion == nil && (destroy.Unlogged || a.unmatched[key] == nil) {
				a.unmatched[key] = destroy
			}
		}
	}
	for _, known := range a.Estate.All() {
		if known.ID.Is(deploymentType) {
			continue
		}
		above := a.deletedAbove(known)
		for _, parent := range above {
			if seen, ok := a.existedUntil(known, parent, above); ok && !a.wouldBeLogged(known, parent, seen) {
				a.addChild(known, parent, seen)
			}
		}
	}
}

// deletedAbove returns the deletions of everything that a resource lay under, oldest first and then nearest first.
func (a *Analysis) deletedAbove(known *estate.Resource) []*Deletion {
	var found []*Deletion
	for above := known.ID.Parent(); !above.IsZero(); above = above.Parent() {
		for _, d := range a.byKey[above.Key()] {
			if d.Outcome == result.OutcomeDeleted {
				found = append(found, d)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y *Deletion) int { return x.Time.Compare(y.Time) })
	return found
}

// existedUntil finds the record that the resource was still there when parent went.
func (a *Analysis) existedUntil(known *estate.Resource, parent *Deletion, above []*Deletion) (estate.Sighting, bool) {
	// A child's own event can be logged a while after its parent's.
	const late, sameIncident = 30 * time.Minute, 6 * time.Hour
	var gone *Deletion
	for _, own := range a.byKey[removal.Key(known.ID)] {
		earlier := own.Time.Before(parent.Time.Add(late)) || own.Time.IsZero() || parent.Time.IsZero()
		// A delete that failed during its group's is reported as it was logged.
		if earlier && (own.Outcome != result.OutcomeFailed || own.With != nil) {
			gone = own
		}
	}
	if gone != nil && (gone.With == parent || !gone.Time.Before(parent.Time)) || gone == nil && a.unmatched[removal.Key(known.ID)] != nil && a.unmatched[removal.Key(known.ID)].Unlogged {
		return estate.Sighting{}, false
	}
	for _, seen := range known.Sightings {
		switch {
		case !parent.Time.IsZero() && seen.Since.After(parent.Time.Add(skew)) || !seen.Until.IsZero() && seen.Until.Before(parent.Time):
		case seen.Created && (seen.Since.IsZero() && !madeBefore(parent) || seen.Since.After(parent.Time)):
		case gone != nil && !seen.Since.After(gone.Time) && (!seen.Created || !seen.Since.IsZero() || gone.Time.IsZero()):
		// A whole plan from before the delete would have had it.
		case mayBeFromRebuild(parent, seen) && known.Managed.Address != "" && a.plannedBefore(parent.Time):
		// A state has no date, so it is taken to describe the latest incident.
		case seen.Since.IsZero() && above[len(above)-1].Time.Sub(parent.Time) > sameIncident && !parent.Time.IsZero():
		default:
			return seen, true
		}
	}
	return estate.Sighting{}, false
}

// wouldBeLogged holds for a resource directly in a group whose other contents
// have their events. One with none was not there: its record is stale, or from the rebuild.
func (a *Analysis) wouldBeLogged(known *estate.Resource, parent *Deletion, seen estate.Sighting) bool {
	if !parent.Resource.IsGroup() || !known.ID.IsTopLevel() || !sweepableType(strings.ToLower(known.ID.Type())) {
		return false
	}
	return a.contentsLogged[parent] && len(a.set.Gaps) == 0 || mayBeFromRebuild(parent, seen)
}

// mayBeFromRebuild holds for an undated record of something whose parent was made again.
func mayBeFromRebuild(parent *Deletion, seen estate.Sighting) bool {
	return seen.Since.IsZero() && seen.Until.IsZero() && !seen.Created && (parent.Recreated || parent.Root().Recreated)
}

// mayHaveLeftBefore holds when a newer state lacks the resource, and nothing shows that it was there until parent went.
func mayHaveLeftBefore(parent *Deletion, seen estate.Sighting) bool {
	if seen.LeftBy == nil {
		return false
	}
	newer := seen.LeftBy.Plan
	return seen.Since.IsZero() || (newer != nil && newer.Time.Before(parent.Time))
}

// madeBefore tells whether what an untimed log created came before this delete of
// its parent. An apply makes children after it replaces their parent, and before a sweep.
func madeBefore(parent *Deletion) bool { return parent.Root().Cause == result.CauseCompleteMode }

func (a *Analysis) plannedBefore(moment time.Time) bool {
	return slices.ContainsFunc(a.Applies, func(apply *Apply) bool {
		plan := apply.Plan
		return plan != nil && !plan.Partial && !plan.Time.IsZero() && within(moment, plan.Time, plan.Time.Add(24*time.Hour))
	})
}

func (a *Analysis) addChild(known *estate.Resource, parent *Deletion, seen estate.Sighting) {
	d := &Deletion{Inferred: true, Removal: &removal.Removal{
		Resource: known.ID, Type: strings.ToLower(known.ID.Type()), Outcome: result.OutcomeDeleted, Time: parent.Time,
	}}
	via := result.ViaParent
	if parent.Resource.IsGroup() {
		via = result.ViaResourceGroup
	}
	d.Verdict = *wentWith(ruleUnloggedChild, via, parent, "It lay under "+parent.Resource.Name()+", and went with it without an event of its own.")
	d.Evidence = []result.Citation{seen.Place.Showing("inferred: " + seen.Place.Shows + ", and nothing outlives what it lies under")}
	switch {
	case mayBeFromRebuild(parent, seen):
		d.doubt("it may have been made only after " + parent.Resource.Name() + " was: the record of it has no date")
	case mayHaveLeftBefore(parent, seen):
		d.doubt("it may have gone earlier: " + seen.LeftBy.File + " is newer than the record of it, and lacks it")
	case via == result.ViaResourceGroup && known.ID.IsTopLevel(), len(a.set.Gaps) > 0 && sweepableType(d.Type), a.mayHaveDestroyed(known, parent):
		d.doubt("a delete of its own that is missing from the evidence")
	default:
		d.confirm("a delete of its own: the evidence has none")
	}
	a.add(d)
}

// mayHaveDestroyed reports whether Terraform may have removed a child first, in a part of the log that is not at hand.
func (a *Analysis) mayHaveDestroyed(known *estate.Resource, parent *Deletion) bool {
	if parent.Request == nil && !parent.Inferred {
		return parent.Root().Cause != result.CauseTerraform
	}
	return a.unmatched[removal.Key(known.ID)] != nil
}
