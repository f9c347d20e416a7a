package preflight

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/effect"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

// plannedDestroys lists what the plan shows, with what each takes that it does not show.
func (a *analysis) plannedDestroys() {
	for _, c := range a.changes {
		if !c.Destroys() || c.effect == terraform.EditsAnother || c.target.IsGroup() {
			continue
		}
		t := a.raiseFor(c, &threat{
			rule: RuleParentDestroy, action: fmt.Sprintf("The plan %s %s", c.verb(), c.Address), alarms: isMissed,
			remedy: "Avoid the replacement, or back the children up and have Terraform replace them too (replace_triggered_by). The same id afterwards is an empty resource.",
		})
		if !c.Actions.Replace() {
			t.remedy = "Back the children up or move them first. If they are meant to go, remove them from the configuration or accept them in the allow-list."
		}
		o := a.predictPlanned(t, c)
		if o.resource != nil {
			t.TakeChildren(t.Of(o.resource))
			a.dependantsOf(c, t.Of(o.resource))
			a.sharedID(c, o)
		}
		a.purge(c, o)
	}
}

// isMissed picks the losses that somebody would miss. A machine's extensions going with it are no news.
func isMissed(o *outcome) bool {
	return isHiddenLoss(o) && (o.HoldsData || o.TerraformAddress != "")
}

func (a *analysis) predictPlanned(t *threat, c *change) *outcome {
	why := "the plan " + strings.Replace(c.verb()+" ", " ", " it ", 1)
	var o *outcome
	if c.target.IsZero() {
		o = a.predictUnmade(t, plannedKey(c), result.Prediction{Name: c.Before.Text("name"), ResourceType: c.Type, Fate: result.FateDelete})
	} else {
		o = a.fromEffect[t.Set(a.estate.Node(c.target), effect.Goes(""), effect.Itself)]
		// The plan's own word outranks any guess at the same loss.
		a.outcomes[c.target.Key()] = o
	}
	o.Planned, o.TerraformAddress, o.Explanation = true, c.Address, strings.TrimSpace(why)
	return o
}

// plannedKey is the key of the outcome for a change's old object.
func plannedKey(c *change) string { return cmp.Or(c.target.Key(), "old "+c.plan.File+" "+c.Address) }

func (a *analysis) dependantsOf(c *change, owner *effect.Outcome) {
	dependants := a.estate.Dependants(owner.Resource)
	if len(dependants) == 0 {
		return
	}
	t := a.raiseFor(c, &threat{
		rule: RuleOwnerDestroy, action: fmt.Sprintf("The plan %s %s", c.verb(), c.Address), alarms: isMissed,
		remedy: "Take a snapshot or backup first. For a machine's disk, delete_os_disk_on_deletion = false in the provider's features keeps it.",
	})
	t.DestroyDependants(c.Change, owner)
	for _, owned := range dependants {
		if id := owned.Dependant.ID; id.IsGroup() && len(a.estate.ListsOf(id)) == 0 {
			a.note(fmt.Sprintf("The group %s goes with %s. No resource list shows what it holds, such as the disks of volumes.", id.Name(), owner.Resource.ID.Name()))
		}
	}
}

// sharedID catches one resource under two addresses, of which the plan destroys only one.
func (a *analysis) sharedID(c *change, o *outcome) {
	if len(a.estate.Addresses(o.resource)) < 2 {
		return
	}
	var others []string
	for _, other := range a.changes {
		if other.target.Equal(c.target) && !other.Destroys() && !other.Actions.Forget() && other.Address != c.Address {
			others = append(others, other.Address)
		}
	}
	if len(others) > 0 {
		a.flag(c, &threat{
			rule: RuleSharedID, severity: result.SeverityHigh,
			message: fmt.Sprintf("The plan %s %s, which is the same resource as %s. That one is shown as staying, and goes too.", c.verb(), c.Address, phrase.Some(others, mostNamed)),
			remedy:  "Make Terraform forget the address instead of destroying it, with a removed block that sets destroy = false.",
		}, o)
	}
}

// flag raises a finding about losses that the plan shows, but not for what they are.
func (a *analysis) flag(c *change, t *threat, outcomes ...*outcome) {
	t.outcomes, t.alarms = outcomes, (*outcome).isLoss
	a.raiseFor(c, t)
}

func (a *analysis) purge(c *change, o *outcome) {
	setting := c.Old().Purge()
	vault := a.estate.Node(c.Before.ID("key_vault_id"))
	isVaultItem := setting.Block == "key_vault" && c.target.IsZero()
	// A vault that goes has its own finding.
	isLeftToVault := isVaultItem && vault != nil && (a.estate.Values(vault).Flag("purge_protection_enabled") || a.estate.Leaving(vault))
	if setting.IsZero() || isLeftToVault {
		return
	}
	purges, known := c.Enabled(setting)
	if !purges {
		return
	}
	certainty := "will"
	if !known {
		certainty = "may"
	}
	o.Explanation += ", and the provider " + certainty + " purge it"
	a.flag(c, &threat{
		rule:    RulePurge,
		message: fmt.Sprintf("The plan %s %s, and the provider %s then purge it (%s), which leaves no recovery.", c.verb(), c.Address, certainty, setting.Name),
		remedy:  "Turn the purge off in the provider's features, so that the resource stays recoverable.",
		snippet: fmt.Sprintf("features {\n  %s {\n    %s = false\n  }\n}", setting.Block, setting.Name),
	}, o)
}

// deleteActions finds azapi actions that send DELETE while the plan shows a create.
func (a *analysis) deleteActions() {
	for _, c := range a.changes {
		if c.Type != "azapi_resource_action" {
			continue
		}
		values, when := c.After, "apply"
		if c.Destroys() && c.Before.Text("when") == "destroy" {
			values, when = c.Before, "destroy"
		} else if !c.Writes() {
			continue
		}
		if !strings.EqualFold(values.Text("method"), "DELETE") || values.Text("action") != "" || cmp.Or(values.Text("when"), "apply") != when {
			continue
		}
		id := values.ID("resource_id")
		if id.IsZero() {
			unknown := template.Unresolved{Expression: c.DescribeUnknown("resource_id"), Reason: deployment.UntilApply}
			a.gapForUnknowns(&Deployment{Deployment: deployment.Deployment{Address: c.Address, Place: c.Place, Unknowns: []template.Unresolved{unknown}}})
			continue
		}
		t := a.raiseFor(c, &threat{rule: RuleDeleteAction, action: c.Address + " sends a DELETE", remedy: "If that is meant, accept it in the allow-list."})
		t.Delete(a.estate.Assume(id, c.Place), effect.Goes("an azapi action deletes it"), effect.Itself)
	}
}

// groupChanges finds destroys in one group that are paired with creates in another:
// a renamed group, or a plan made against another environment's state.
func (a *analysis) groupChanges() {
	made := map[string]*change{}
	for _, c := range a.changes {
		if c.Creates() && c.After.Text("resource_group_name") != "" && c.After.Text("name") != "" {
			made[c.Type+" "+c.After.Text("name")] = c
		}
	}
	type move struct{ from, to string }
	var moves []move
	moved := map[move][]*change{}
	for _, c := range a.changes {
		from, twin := c.Before.Text("resource_group_name"), c
		if !c.Actions.Replace() {
			twin = made[c.Type+" "+c.Before.Text("name")]
		}
		if !c.Destroys() || from == "" || twin == nil || c.target.IsZero() || a.outcomes[plannedKey(c)].MovedTo != "" {
			continue
		}
		if m := (move{from, twin.After.Text("resource_group_name")}); m.to != "" && !strings.EqualFold(m.from, m.to) {
			if moved[m] = append(moved[m], c); len(moved[m]) == 1 {
				moves = append(moves, m)
			}
		}
	}
	for _, m := range moves {
		var outcomes []*outcome
		for _, c := range moved[m] {
			outcomes = append(outcomes, a.outcomes[plannedKey(c)])
		}
		a.flag(moved[m][0], &threat{
			rule:    RuleGroupChange,
			message: fmt.Sprintf("The plan destroys %s in %s and creates the like in %s. That is no move: the new ones start empty.", phrase.Count(len(outcomes), "resource"), m.from, m.to),
			remedy:  "Check that the backend key and variables are this environment's. To move resources, use az resource move and then import them.",
		}, outcomes...)
	}
}
