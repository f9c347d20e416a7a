package preflight

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// plan is a Terraform plan with its configuration indexed.
type plan struct {
	*terraform.Plan
	// blocks holds each resource's configuration, by its address without keys.
	blocks map[string]*tfjson.ConfigResource
	data   []*tfjson.StateResource
}

// change is one planned action, with what its old object is in Azure.
type change struct {
	terraform.Change
	plan   *plan
	target resourceid.ID
	effect terraform.Effect
}

func (a *analysis) plans() []*terraform.Plan {
	var all []*terraform.Plan
	for i := range a.set.Terraform.Plans {
		all = append(all, &a.set.Terraform.Plans[i])
	}
	// A text plan beside a JSON one is taken for the same plan.
	if isJSON := func(p *terraform.Plan) bool { return p.JSON != nil }; slices.ContainsFunc(all, isJSON) {
		all = slices.DeleteFunc(all, func(p *terraform.Plan) bool { return !isJSON(p) })
	}
	slices.SortStableFunc(all, func(x, y *terraform.Plan) int { return cmp.Compare(x.File, y.File) })
	return all
}

func (a *analysis) readPlans() {
	for _, source := range a.plans() {
		p := &plan{Plan: source, blocks: map[string]*tfjson.ConfigResource{}}
		a.notePlanGaps(source)
		if source.JSON != nil && source.JSON.Config != nil {
			p.indexModule("", source.JSON.Config.RootModule)
		}
		if source.JSON != nil && source.JSON.PriorState != nil && source.JSON.PriorState.Values != nil {
			p.gatherData(source.JSON.PriorState.Values.RootModule)
		}
		for _, planned := range source.Changes {
			c := &change{Change: planned, plan: p}
			c.target, c.effect = planned.Old().Target()
			a.changes = append(a.changes, c)
		}
		a.indexed = append(a.indexed, p)
	}
}

func (a *analysis) notePlanGaps(p *terraform.Plan) {
	switch {
	case p.JSON == nil:
		a.gaps = append(a.gaps, result.Gap{
			Code: GapTextPlan, File: p.File, Remedy: "terraform show -json PLANFILE > plan.json",
			Message: p.File + " is a plan as text, which leaves out unchanged attributes, templates and provider settings.",
		})
	case p.JSON.Complete != nil && !*p.JSON.Complete && len(p.JSON.DeferredChanges) > 0:
		a.gaps = append(a.gaps, result.Gap{
			Code: GapPartialPlan, File: p.File, Remedy: "Check the plan that follows this one too.",
			Message: fmt.Sprintf("%s defers %s to a later plan.", p.File, phrase.Count(len(p.JSON.DeferredChanges), "change")),
		})
	}
}

func (p *plan) indexModule(prefix string, module *tfjson.ConfigModule) {
	if module == nil {
		return
	}
	for _, block := range module.Resources {
		if block != nil {
			p.blocks[prefix+block.Address] = block
		}
	}
	for name, call := range module.ModuleCalls {
		if call != nil {
			p.indexModule(prefix+"module."+name+".", call.Module)
		}
	}
}

func (p *plan) gatherData(module *tfjson.StateModule) {
	if module == nil {
		return
	}
	for _, resource := range module.Resources {
		if resource != nil && resource.Mode == tfjson.DataResourceMode {
			p.data = append(p.data, resource)
		}
	}
	for _, child := range module.ChildModules {
		p.gatherData(child)
	}
}

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// blockAddress drops the keys of count and for_each.
func blockAddress(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey.ReplaceAllString(address, "")
}

func (c *change) block() *tfjson.ConfigResource { return c.plan.blocks[blockAddress(c.Address)] }

// writes reports whether the provider sends the resource to Azure.
func (c *change) writes() bool { return c.Creates() || c.Actions.Update() }

// unknownMarks returns after_unknown for one attribute: true, or marks for its parts.
func (c *change) unknownMarks(name string) any {
	if c.JSON == nil {
		// A text plan shows only some of the values.
		return c.After[name] == nil
	}
	marks, _ := c.JSON.Change.AfterUnknown.(map[string]any)
	return marks[name]
}

func (c *change) isUnknown(name string) bool { return c.unknownMarks(name) == true }

// leavesOut reports whether the configuration is at hand and does not set an attribute.
func (c *change) leavesOut(name string) bool {
	block := c.block()
	if block == nil {
		return false
	}
	_, set := block.Expressions[name]
	return !set
}

// references lists what an attribute's expression refers to.
func (c *change) references(name string) []string {
	if block := c.block(); block != nil && block.Expressions[name] != nil && block.Expressions[name].ExpressionData != nil {
		return block.Expressions[name].References
	}
	return nil
}

// describeUnknown names an attribute with the value that it waits for.
func (c *change) describeUnknown(name string) string {
	if references := c.references(name); len(references) > 0 {
		return fmt.Sprintf("%s (from %s)", name, references[0])
	}
	return name
}

// verb says what happens to the old object, and why.
func (c *change) verb() string {
	switch {
	case !c.Actions.Replace():
		return "destroys"
	case len(c.ForcedBy) > 0:
		return "replaces (forced by " + strings.Join(c.ForcedBy, ", ") + ")"
	}
	return "replaces"
}

// azapiType returns the resource type of an azapi resource, without its API version.
func (c *change) azapiType() (resourceType, version string) {
	if !strings.HasPrefix(c.Type, "azapi_") {
		return "", ""
	}
	resourceType, version, _ = strings.Cut(cmp.Or(c.After.Text("type"), c.Before.Text("type")), "@")
	return resourceType, version
}

func (c *change) isAzapi(resourceType string) bool {
	own, _ := c.azapiType()
	return strings.EqualFold(own, resourceType)
}
