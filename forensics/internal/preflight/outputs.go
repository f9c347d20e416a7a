package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/effect"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// templateDestroys covers the provider deleting what a destroyed deployment made, in either mode.
func (a *analysis) templateDestroys() {
	for _, c := range a.changes {
		if c.Type != terraform.GroupDeploymentType || !c.Destroys() {
			continue
		}
		v := effect.OnOutputs(c.Change)
		if v.Fate == result.FateKeep {
			continue
		}
		t := a.raiseFor(c, &threat{
			rule: RuleTemplateDestroy, severity: result.SeverityHigh,
			action:  fmt.Sprintf("The plan %s the template deployment %s, and the provider first deletes what it deployed", c.verb(), c.Address),
			remedy:  "Keep the resources by turning that off in the provider's features.",
			snippet: fmt.Sprintf("features {\n  template_deployment {\n    %s = false\n  }\n}", effect.NestedItemsFlag),
		})
		old := &Deployment{Deployment: *deployment.Read(a.estate.Estate, deployment.Before(c.Change))}
		for _, record := range a.set.ARM.Deployments {
			if record.ID.Equal(c.target) && len(record.Outputs) > 0 {
				old.contents = deployment.Recorded(record.Outputs)
			}
		}
		a.takeOutputs(t, old, effect.Route{Via: result.ViaTemplateDestroy, With: c.target}, func(*estate.Resource) effect.Verdict { return v })
		a.describe(old)
	}
}

// takeOutputs applies a verdict to everything that an earlier run deployed.
func (a *analysis) takeOutputs(t *threat, old *Deployment, route effect.Route, judge func(*estate.Resource) effect.Verdict) {
	var ids []resourceid.ID
	if old.contents.Whole {
		for _, key := range slices.Sorted(maps.Keys(old.contents.IDs)) {
			ids = append(ids, old.contents.IDs[key])
		}
	} else {
		if a.expand(old); old.contents.Expansion == nil {
			a.gapForUnknowns(old)
			a.takeDoubtful(t, old, route, judge)
			return
		}
		for _, declared := range old.contents.Expansion.Resources {
			if !declared.Secret || a.estate.Stands(a.estate.Node(declared.ID)) {
				ids = append(ids, declared.ID)
			}
		}
	}
	for _, id := range ids {
		if id.Is(arm.DeploymentType) {
			continue
		}
		if a.estate.Lacks(id) {
			if judge(a.estate.Add(id)).Fate != result.FateKeep {
				a.gapForUnlisted(id.Group(), id.Name()+", which "+t.subject.Name()+" deployed")
			}
			continue
		}
		r := a.estate.Assume(id, old.Place)
		v := effect.UnlessLocked(a.estate, r, judge(r))
		if t.Take(r, v, route); id.IsGroup() && v.Fate != result.FateKeep {
			a.requireListing(id)
		}
	}
	if !old.contents.Whole && len(old.contents.Expansion.Unresolved) > 0 {
		a.takeDoubtful(t, old, route, judge)
	}
}

func (a *analysis) takeDoubtful(t *threat, old *Deployment, route effect.Route, judge func(*estate.Resource) effect.Verdict) {
	if old.Scope.IsGroup() {
		a.requireListing(old.Scope)
	}
	for _, r := range a.estate.Standing() {
		_, doubt := old.contents.Explain(r.ID)
		isInReach := old.contents.Expansion != nil || r.ID.Under(old.Scope)
		if doubt != "" && isInReach && judge(r).Fate != result.FateKeep {
			t.Delete(r, effect.Unsure("it goes if the earlier run deployed it, and "+doubt), route)
		}
	}
}

// unmanageAction is what a stack does with what leaves it: "delete", "detach", or "" if that is not known.
type unmanageAction struct{ resources, groups string }

func (u unmanageAction) on(id resourceid.ID) string {
	if id.IsGroup() {
		return u.groups
	}
	return u.resources
}

// stacks covers stacks that azapi updates or destroys, and a bare template named as a recorded stack is.
func (a *analysis) stacks() {
	for _, c := range a.changes {
		isStack := c.Type == "azapi_resource" && c.IsAzapi(arm.StackType)
		if !isStack || (!c.Destroys() && !c.Actions.Update()) {
			continue
		}
		old := &Deployment{Deployment: *deployment.ReadStack(a.estate.Estate, deployment.Before(c.Change))}
		t := a.raiseFor(c, stackThreat(c.Address))
		if c.Destroys() {
			a.unmanage(t, old, &Deployment{contents: deployment.Recorded(nil)}, destroyAction(c))
			continue
		}
		next := &Deployment{Deployment: *deployment.ReadStack(a.estate.Estate, deployment.After(c.Change))}
		a.expand(next)
		a.describe(next)
		a.unmanage(t, old, next, bodyAction(deployment.After(c.Change).Body()))
	}
	for _, next := range a.deployments {
		for _, record := range a.set.ARM.Stacks {
			if next.Address != "" || !record.ID.Parent().Equal(next.Scope) || !strings.EqualFold(record.ID.Name(), next.Name) {
				continue
			}
			t := stackThreat(record.ID.Name())
			t.subject, t.evidence = record.ID, append(a.citations(next), record.Place.Showing("lists what the stack manages"))
			a.note("The template was checked as an update of the stack " + next.Name + ", with the unmanage setting of its last operation.")
			word := map[bool]string{true: "delete", false: "detach"}
			a.unmanage(a.raise(t), &Deployment{Deployment: deployment.Deployment{Place: record.Place}}, next, unmanageAction{word[record.DeletesResources], word[record.DeletesGroups]})
		}
	}
}

func stackThreat(name string) *threat {
	return &threat{
		rule: RuleStack, cause: result.CauseStack, severity: result.SeverityHigh,
		action: "The stack " + name + " deletes what leaves it",
		remedy: "Keep the resources in the template, or set actionOnUnmanage to detach for this update.",
	}
}

func bodyAction(request deployment.Body) unmanageAction {
	read := func(name string) string {
		switch setting, known := request.At("properties", "actionOnUnmanage", name); {
		case !known:
			return ""
		case strings.EqualFold(setting.Str, "delete"):
			return "delete"
		}
		return "detach"
	}
	return unmanageAction{read("resources"), read("resourceGroups")}
}

// destroyAction reads the DELETE's own parameters. Whether Azure falls back on the stack's setting is not known.
func destroyAction(c *change) unmanageAction {
	read := func(name, stored string) string {
		for key, values := range c.Before.Block("delete_query_parameters") {
			if list, _ := values.([]any); strings.EqualFold(key, "unmanageAction."+name) && len(list) > 0 {
				return strings.ToLower(fmt.Sprint(list[0]))
			}
		}
		return strings.TrimPrefix(stored, "delete")
	}
	stored := bodyAction(deployment.Before(c.Change).Body())
	return unmanageAction{read("Resources", stored.resources), read("ResourceGroups", stored.groups)}
}

func (a *analysis) unmanage(t *threat, old, next *Deployment, action unmanageAction) {
	if action.resources == "detach" && action.groups == "detach" {
		return
	}
	for _, record := range a.set.ARM.Stacks {
		if record.ID.Equal(t.subject) {
			old.contents = deployment.Recorded(record.Managed)
		}
	}
	a.takeOutputs(t, old, effect.Itself, func(r *estate.Resource) effect.Verdict {
		switch declared, doubt := next.contents.Explain(r.ID); {
		case declared:
			return effect.Stays("the stack's template still declares it")
		case action.on(r.ID) == "detach":
			return effect.Stays("it leaves the stack, which detaches it")
		case doubt != "":
			return effect.Unsure(doubt)
		case action.on(r.ID) == "":
			return effect.Unsure("it leaves the stack, and the plan does not settle whether that deletes it")
		}
		return effect.Goes("it leaves the stack, which deletes what it no longer manages")
	})
}
