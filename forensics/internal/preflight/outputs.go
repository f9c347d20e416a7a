package preflight

import (
	"fmt"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const nestedItemsFlag = "delete_nested_items_during_deletion"

// templateDestroys covers the provider deleting what a destroyed deployment made, in either mode.
func (a *analysis) templateDestroys() {
	for _, c := range a.changes {
		if c.Type != terraform.GroupDeploymentType || !c.Destroys() {
			continue
		}
		deletes, known := c.feature("template_deployment", nestedItemsFlag, true)
		if known && !deletes {
			continue
		}
		t := a.raiseFor(c, &threat{
			rule: RuleTemplateDestroy, severity: result.SeverityHigh,
			action:  fmt.Sprintf("The plan %s the template deployment %s, and the provider first deletes what it deployed", c.verb(), c.Address),
			remedy:  "Keep the resources by turning that off in the provider's features.",
			snippet: fmt.Sprintf("features {\n  template_deployment {\n    %s = false\n  }\n}", nestedItemsFlag),
		})
		v := goes("made by the deployment " + c.target.Name() + ", which is destroyed")
		if !known {
			v = unsure("it goes with the deployment " + c.target.Name() + " unless " + nestedItemsFlag + " is off, which the plan does not settle")
		}
		old := a.deploymentOf(c, before)
		for _, record := range a.set.ARM.Deployments {
			if record.ID.Equal(c.target) && len(record.Outputs) > 0 {
				old.Outputs = record.Outputs
			}
		}
		a.takeOutputs(t, old, result.ViaTemplateDestroy, func(*resource) verdict { return v })
		a.describe(old)
	}
}

// takeOutputs applies a verdict to everything that an earlier run deployed.
func (a *analysis) takeOutputs(t *threat, old *Deployment, via result.Via, judge func(*resource) verdict) {
	with := t.subject
	if via == result.ViaItself {
		with = resourceid.ID{}
	}
	ids := old.Outputs
	if ids == nil {
		if a.expand(old); old.expansion == nil {
			a.gapForUnknowns(old)
			a.takeDoubtful(t, old, via, with, judge)
			return
		}
		for _, declared := range old.expansion.Resources {
			if existing := a.estate.find(declared.ID); !declared.Secret || existing != nil && existing.exists {
				ids = append(ids, declared.ID)
			}
		}
	}
	for _, id := range ids {
		if id.Is(arm.DeploymentType) {
			continue
		}
		if a.estate.lacks(id) {
			if judge(a.estate.node(id)).fate != result.FateKeep {
				a.gapForUnlisted(id.Group(), id.Name()+", which "+t.subject.Name()+" deployed")
			}
			continue
		}
		r := a.estate.add(id, old.Place)
		v := a.unlessLocked(r, judge(r))
		if a.take(t, r, v, via, with); id.IsGroup() && v.fate != result.FateKeep {
			a.requireListing(id)
		}
	}
	if old.Outputs == nil && len(old.expansion.Unresolved) > 0 {
		a.takeDoubtful(t, old, via, with, judge)
	}
}

func (a *analysis) takeDoubtful(t *threat, old *Deployment, via result.Via, with resourceid.ID, judge func(*resource) verdict) {
	if old.Scope.IsGroup() {
		a.requireListing(old.Scope)
	}
	for _, r := range a.estate.all() {
		if _, doubt := old.declares(r.id); doubt != "" && (old.expansion != nil || r.id.Under(old.Scope)) && judge(r).fate != result.FateKeep {
			a.take(t, r, a.unlessLocked(r, unsure("it goes if the earlier run deployed it, and "+doubt)), via, with)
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
		if !c.isAzapi(arm.StackType) || c.Type != "azapi_resource" || c.Before == nil || !c.Destroys() && !c.writes() {
			continue
		}
		old := a.azapiDeployment(c.view(before))
		t := a.raiseFor(c, stackThreat(c.Address))
		if c.Destroys() {
			a.unmanage(t, old, &Deployment{Outputs: []resourceid.ID{}}, destroyAction(c))
			continue
		}
		next := a.azapiDeployment(c.view(after))
		next.Mode = arm.Incremental
		a.expand(next)
		a.describe(next)
		a.unmanage(t, old, next, bodyAction(c.view(after).body()))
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
			a.unmanage(a.raise(t), &Deployment{Place: record.Place}, next, unmanageAction{word[record.DeletesResources], word[record.DeletesGroups]})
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

func bodyAction(request body) unmanageAction {
	read := func(name string) string {
		switch setting, known := request.at("properties", "actionOnUnmanage", name); {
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
	stored := bodyAction(c.view(before).body())
	return unmanageAction{read("Resources", stored.resources), read("ResourceGroups", stored.groups)}
}

func (a *analysis) unmanage(t *threat, old, next *Deployment, action unmanageAction) {
	if action.resources == "detach" && action.groups == "detach" {
		return
	}
	for _, record := range a.set.ARM.Stacks {
		if record.ID.Equal(t.subject) {
			old.Outputs = append([]resourceid.ID{}, record.Managed...)
		}
	}
	a.takeOutputs(t, old, result.ViaItself, func(r *resource) verdict {
		switch declared, doubt := next.declares(r.id); {
		case declared:
			return stays("the stack's template still declares it")
		case action.on(r.id) == "detach":
			return stays("it leaves the stack, which detaches it")
		case doubt != "":
			return unsure(doubt)
		case action.on(r.id) == "":
			return unsure("it leaves the stack, and the plan does not settle whether that deletes it")
		}
		return goes("it leaves the stack, which deletes what it no longer manages")
	})
}
