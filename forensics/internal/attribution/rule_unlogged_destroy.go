package attribution

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleUnloggedDestroy = "terraform-apply-log"

// addUnloggedDestroys lists the destroys that only an apply log tells of.
func (a *Analysis) addUnloggedDestroys() {
	applies := slices.Clone(a.Applies)
	slices.SortStableFunc(applies, func(x, y *Apply) int { return y.rank() - x.rank() })
	for _, apply := range applies {
		deploys := len(apply.deployments()) > 0
		for _, destroy := range apply.Destroys {
			if destroy.Step == nil || destroy.Deletion != nil || destroy.Effect != terraform.Deletes {
				continue
			}
			if destroy.outputs != nil {
				a.addUnloggedOutputs(destroy)
			}
			if destroy.Target.Is(deploymentType) || a.toldElsewhere(destroy, destroy.Target) {
				continue
			}
			// The log has its neighbours, so this is more likely a destroy that sends no DELETE.
			if destroy.Step.Done && !destroy.Target.IsTopLevel() && a.logShouldShow(apply, destroy.Target) {
				destroy.Unlogged = true
				continue
			}
			d := a.addFromStep(destroy, destroy.Target)
			destroy.Deletion, d.destroy, d.Verdict = d, destroy, *destroy.verdict()
			d.Rule, d.Recreated = ruleUnloggedDestroy, destroy.Replaced && apply.Log.Completed != nil
			// Terraform also reports success when something else got there first.
			switch {
			case apply.from.IsZero() && len(a.set.Log.Coverage) > 0:
				d.doubt("this apply may be of another time: the Activity Log at hand shows none of it")
			case destroy.Step.Done && !sweepableType(d.Type) && !d.Resource.IsGroup():
				d.confirm("a template: the apply log shows the destroy completing, and Complete mode does not delete this type")
			case destroy.Step.Done && apply.Log.Ended && !deploys:
				d.confirm("a template: the apply log shows the destroy completing, and the apply deployed none")
			default:
				d.doubt("it may have been gone already: no Activity Log shows the delete")
			}
		}
	}
}

func (a *Analysis) addUnloggedOutputs(destroy *Destroy) {
	for _, key := range slices.Sorted(maps.Keys(destroy.outputs.IDs)) {
		id := destroy.outputs.IDs[key]
		if !destroy.Step.Done || !id.IsTopLevel() || id.Is(deploymentType) || a.toldElsewhere(destroy, id) || a.logShouldShow(destroy.Apply, id) {
			continue
		}
		d := a.addFromStep(destroy, id)
		d.Inferred, d.Verdict = true, *destroy.templateVerdict()
		d.doubt("it may still exist, if delete_nested_items_during_deletion was false: no Activity Log shows the delete")
	}
}

func (a *Analysis) addFromStep(destroy *Destroy, id resourceid.ID) *Deletion {
	step := destroy.Step
	outcome := result.OutcomeInProgress
	if step.Done {
		outcome = result.OutcomeDeleted
	} else if step.Failed {
		outcome = result.OutcomeFailed
	}
	d := &Deletion{Removal: &removal.Removal{Resource: id, Type: strings.ToLower(id.Type()), Outcome: outcome, Time: cmp.Or(step.End, step.Start)}}
	a.add(d)
	return d
}

// toldElsewhere reports whether some deletion already stands for this destroy.
func (a *Analysis) toldElsewhere(destroy *Destroy, id resourceid.ID) bool {
	moment := destroy.Step.Start
	others := a.byKey[removal.Key(id)]
	if terraform.IsMasked(id.String()) {
		others = append(a.behindMask(id), others...)
	}
	return slices.ContainsFunc(others, func(other *Deletion) bool {
		// Masking gives different resources one id.
		if other.Request == nil && other.destroy != nil && terraform.IsMasked(id.String()) && other.destroy.Address != destroy.Address {
			return false
		}
		return moment.IsZero() || other.Time.IsZero() || other.Time.Sub(moment).Abs() < time.Hour ||
			other.destroy == nil && destroy.Apply.from.IsZero() && other.Time.Sub(moment).Abs() < widestSkew
	})
}

// logShouldShow reports whether an undamaged log has other requests of this apply in the same group.
func (a *Analysis) logShouldShow(apply *Apply, id resourceid.ID) bool {
	return len(a.set.Gaps) == 0 && slices.ContainsFunc(apply.Destroys, func(other *Destroy) bool {
		return other.Deletion != nil && other.Deletion.Request != nil && other.Deletion.Resource.Group().Equal(id.Group())
	})
}
