package attribution

import (
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/result"
)

// The log alone cannot always tell how often one id was deleted. These passes
// correct the count with what Terraform's files and the deployments show.

// dropIdleDestroys removes a destroy's DELETE of what somebody had just deleted. Azure logs a success for it all the same.
func (a *Analysis) dropIdleDestroys() {
	idle := map[*Deletion]bool{}
	for _, d := range a.Deletions {
		destroy, key := d.destroy, removal.Key(d.Resource)
		at := slices.Index(a.byKey[key], d)
		if destroy == nil || at < 1 || d.Outcome != result.OutcomeDeleted {
			continue
		}
		earlier := a.byKey[key][at-1]
		start, end := d.span()
		// Terraform still had it in its plan, so nothing of Terraform's can have made it again.
		wasPlannedBefore := destroy.Apply.Plan != nil && !destroy.Apply.Plan.Time.IsZero() && destroy.Apply.Plan.Time.Before(earlier.Time)
		soon := start.Sub(earlier.Time) < 5*time.Minute || wasPlannedBefore && start.Sub(earlier.Time) < time.Hour
		if earlier.Outcome == result.OutcomeDeleted && earlier.destroy == nil && earlier.Remade == nil && soon && end.Sub(start) < tight/2 {
			idle[d], earlier.Recreated, destroy.Deletion = true, d.Recreated, nil
			a.byKey[key] = slices.Delete(a.byKey[key], at, at+1)
		}
	}
	if len(idle) > 0 {
		isIdle := func(d *Deletion) bool { return idle[d] }
		a.Deletions = slices.DeleteFunc(a.Deletions, isIdle)
		for key, deletions := range a.byType {
			a.byType[key] = slices.DeleteFunc(deletions, isIdle)
		}
	}
}

// findSweptAgain looks twice at a replaced resource whose success was logged again
// during a sweep. Where that sweep's deletes are bare successes too, it took the new one.
func (a *Analysis) findSweptAgain() {
	for _, d := range slices.Clone(a.Deletions) {
		lives := a.byKey[removal.Key(d.Resource)]
		if d.Request == nil || d.Remade == nil || len(d.Request.Repeats) == 0 || lives[len(lives)-1] != d || !sweepable(d) {
			continue
		}
		again := d.Request.Repeats[0].Time
		for _, running := range a.history.Deployments(d.Resource.Group(), again) {
			run := a.runs[running]
			kept, _ := run.Declares(d.Resource)
			if !run.LooksComplete() || kept || !run.sharesCorrelation(d.Request) || run.profile.authorized > 0 ||
				min(run.profile.bare, run.profile.correlated) < enoughAlike || a.listedAfter(d, run.profile.sample) {
				continue
			}
			if second := d.SplitAt(again); second != nil {
				a.addLogged(second).mayBeRepeat = true
			}
			break
		}
	}
}

// listedAfter reports whether a resource list has the resource but not another that is known to have been swept.
func (a *Analysis) listedAfter(d, swept *Deletion) bool {
	return slices.ContainsFunc(a.set.ARM.Inventories, func(inventory arm.Inventory) bool {
		has := func(one *Deletion) bool {
			return slices.ContainsFunc(inventory.Resources, func(resource arm.Resource) bool { return resource.ID.Equal(one.Resource) })
		}
		return has(d) && !has(swept)
	})
}
