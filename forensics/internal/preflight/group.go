package preflight

import (
	"fmt"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/effect"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/result"
)

// groupDestroys covers each destroyed or replaced group and what it holds.
func (a *analysis) groupDestroys() {
	for _, c := range a.changes {
		if c.Destroys() && c.target.IsGroup() {
			a.groupDestroy(c)
		}
	}
}

func (a *analysis) groupDestroy(c *change) {
	group := a.estate.Node(c.target)
	t := a.raiseFor(c, &threat{
		rule: RuleGroupDestroy, severity: result.SeverityHigh,
		action: fmt.Sprintf("The plan %s the group %s (%s)", c.verb(), c.target.Name(), c.Address),
		remedy: "Move what should stay out of the group, or make Terraform forget the group with a removed block.",
		alarms: func(o *outcome) bool { return isMissed(o) || (isHiddenLoss(o) && effect.IsContent(o.resource)) },
	})
	if c.Type == "azurerm_resource_group" {
		t.snippet = fmt.Sprintf("features {\n  resource_group {\n    %s = true\n  }\n}", effect.GroupGuard)
	}
	o := a.predictPlanned(t, c)
	a.sharedID(c, o)
	end := t.DestroyGroup(c.Change, t.Of(group), func(r *estate.Resource) bool {
		earlier := a.outcomes[r.ID.Key()]
		return earlier != nil && earlier.Fate == result.FateDelete
	})
	if end.MayTakeUnseen {
		a.requireListing(c.target)
	}
	if end.StoppedBy != "" {
		a.spareGroup(o, end)
	}
}

func (a *analysis) spareGroup(group *outcome, end effect.GroupDestroy) {
	group.Fate, group.Explanation = result.FateKeep, end.StoppedBy
	var names []string
	for _, r := range end.Left {
		names = append(names, r.ID.Name())
	}
	note := fmt.Sprintf("The apply will fail at the group %s, after destroying what the plan lists: %s.", group.Name, end.StoppedBy)
	if slices.Sort(names); len(names) > 0 {
		note += " It holds " + phrase.Some(names, mostNamed) + "."
	}
	a.note(note)
}
