package preflight

import (
	"fmt"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/result"
)

const groupGuard = "prevent_deletion_if_contains_resources"

// groupDestroys covers each destroyed or replaced group and what it holds.
func (a *analysis) groupDestroys() {
	for _, c := range a.changes {
		if c.Destroys() && c.target.IsGroup() {
			a.groupDestroy(c)
		}
	}
}

func (a *analysis) groupDestroy(c *change) {
	group := a.estate.find(c.target)
	t := a.raiseFor(c, &threat{
		rule: RuleGroupDestroy, severity: result.SeverityHigh,
		action: fmt.Sprintf("The plan %s the group %s (%s)", c.verb(), c.target.Name(), c.Address),
		remedy: "Move what should stay out of the group, or make Terraform forget the group with a removed block.",
		alarms: func(o *outcome) bool { return isMissed(o) || isHiddenLoss(o) && isContent(o.resource) },
	})
	// azapi has no guard, and azurerm's was off by default before version 3.
	guarded, known := false, true
	if c.Type == "azurerm_resource_group" {
		major := c.narrowedPlan().AzurermMajor()
		guarded, known = c.feature("resource_group", groupGuard, major == 0 || major >= 3)
		// A default that protects is trusted only when the provider block is there to see.
		known = known && len(c.providers()) > 0
		t.snippet = fmt.Sprintf("features {\n  resource_group {\n    %s = true\n  }\n}", groupGuard)
	}
	var left []*resource
	for _, r := range group.children {
		if o := a.outcomes[r.id.Key()]; r.exists && isContent(r) && (o == nil || o.Fate != result.FateDelete) {
			left = append(left, r)
		}
	}
	o := a.predictPlanned(t, c)
	a.sharedID(c, o)
	if lock := group.lock(); lock != nil {
		a.spareGroup(t, o, left, "the lock "+lock.id.Name()+" stops the group's deletion")
		return
	}
	if guarded && known && len(left) > 0 {
		a.spareGroup(t, o, left, "the provider refuses to delete a group that still holds resources ("+groupGuard+")")
		return
	}
	if !guarded || !known {
		a.requireListing(c.target)
	}
	if !known {
		for _, r := range left {
			a.take(t, r, unsure("it goes with its group unless "+groupGuard+" is on, which the plan does not settle"), result.ViaResourceGroup, c.target)
		}
		if len(left) > 0 {
			return
		}
	}
	a.takeChildren(t, o, group)
}

// isContent tells a group's resources from its history, role assignments and the like.
func isContent(r *resource) bool {
	deletes, _ := catalog.CompleteModeDeletes(r.resourceType)
	return deletes && r.isTopLevel()
}

func (a *analysis) spareGroup(t *threat, group *outcome, left []*resource, why string) {
	group.Fate, group.Explanation = result.FateKeep, why
	var names []string
	for _, r := range left {
		a.predict(t, r, stays(why), result.ViaResourceGroup, group.resource.id)
		names = append(names, r.id.Name())
	}
	note := fmt.Sprintf("The apply will fail at the group %s, after destroying what the plan lists: %s.", group.Name, why)
	if slices.Sort(names); len(names) > 0 {
		note += " It holds " + phrase.Some(names, mostNamed) + "."
	}
	a.note(note)
}
