package preflight

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// side picks the old or the new object of a change.
type side bool

const (
	before side = false
	after  side = true
)

const untilApply = "it is known only after apply"

// view is one side of a change.
type view struct {
	*change
	side   side
	values terraform.Values
}

func (c *change) view(s side) view {
	if s == after {
		return view{c, s, c.After}
	}
	return view{c, s, c.Before}
}

func (v view) unknown(name string) bool { return v.side == after && v.isUnknown(name) }

// deploymentOf reads a template deployment from any of the resources that make one, or returns nil.
func (a *analysis) deploymentOf(c *change, s side) *Deployment {
	v := c.view(s)
	switch {
	case c.isAzapi(arm.DeploymentType) && sendsBody(v):
		return a.azapiDeployment(v)
	case !strings.HasPrefix(c.Type, "azurerm_") || !strings.HasSuffix(c.Type, "template_deployment"):
		return nil
	}
	d := newDeployment(v)
	switch {
	case terraform.DeploysToGroup(c.Type):
		a.readGroupAndMode(v, d)
	case c.Type == "azurerm_subscription_template_deployment":
		d.Scope = resourceid.From("/subscriptions/" + a.subscription(c, ""))
	default:
		d.Scope, d.scopeUnknown = v.values.ID("management_group_id"), v.unknown("management_group_id") && !c.leavesOut("management_group_id")
	}
	readTemplate(v, d)
	readParameters(v, d)
	return d
}

func newDeployment(v view) *Deployment {
	cloud := strings.ToLower(v.setting("environment"))
	return &Deployment{Address: v.Address, Place: v.Place, Mode: arm.Incremental, Input: template.Input{
		Name: v.values.Text("name"), Location: v.values.Text("location"),
		Tenant: cmp.Or(v.setting("tenant_id"), v.plan.client("tenant_id")), OtherCloud: cloud != "" && cloud != "public",
	}}
}

func (a *analysis) readGroupAndMode(v view, d *Deployment) {
	if d.Mode = arm.ParseMode(v.values.Text("deployment_mode")); d.Mode == "" {
		d.doesNotKnow(v.describeUnknown("deployment_mode"), untilApply)
	}
	group := v.values.Text("resource_group_name")
	if group == "" && !v.Creates() {
		group = v.target.Group().Name()
	}
	if group == "" {
		d.scopeUnknown, d.Scope = true, resourceid.From("/subscriptions/"+a.subscription(v.change, ""))
		d.doesNotKnow(v.describeUnknown("resource_group_name"), untilApply)
		return
	}
	d.Scope = a.groupNamed(v.change, group)
	d.Location = a.groupLocation(d.Scope)
}

func readTemplate(v view, d *Deployment) {
	attribute := "template_content"
	if v.Type == "azurerm_template_deployment" {
		attribute = "template_body"
	}
	const spec = "template_spec_version_id"
	text := v.values.Text(attribute)
	// Beside a template spec, the content is what the last run exported.
	usesNewSpec := v.side == after && (v.values.Text(spec) != "" && (v.Creates() || v.values.Text(spec) != v.Before.Text(spec)) || v.JSON != nil && v.unknown(spec))
	switch {
	case usesNewSpec:
		d.doesNotKnow(spec, "a template spec is fetched only when the deployment runs")
	case v.JSON == nil && v.plan.File != "":
		d.doesNotKnow(attribute, notInText)
	case text == "":
		d.doesNotKnow(v.describeUnknown(attribute), untilApply)
	default:
		d.Template = []byte(text)
	}
}

func readParameters(v view, d *Deployment) {
	for _, attribute := range []string{"parameters_content", "parameters_body", "parameters"} {
		// The provider computes parameters_content, so one that was left out shows as unknown too.
		if v.JSON != nil && v.unknown(attribute) && !v.leavesOut(attribute) {
			d.ParametersUnknown = true
			d.doesNotKnow(v.describeUnknown(attribute), untilApply)
		}
		if text := v.values.Text(attribute); text != "" {
			d.Parameters = []byte(text)
		}
	}
	if plain, _ := v.attribute("parameters").(map[string]any); len(plain) > 0 {
		wrapped := map[string]any{}
		for name, value := range plain {
			wrapped[name] = map[string]any{"value": value}
		}
		d.Parameters, _ = json.Marshal(wrapped) // decoded JSON always encodes
	}
}

// referredTo returns the change whose id is all that an attribute refers to, within one module.
func (a *analysis) referredTo(c *change, attribute string) *change {
	references := c.references(attribute)
	if len(references) == 0 {
		return nil
	}
	address, isID := strings.CutSuffix(references[0], ".id")
	if !isID || slices.ContainsFunc(references, func(other string) bool { return !strings.HasPrefix(references[0], other) }) {
		return nil
	}
	if a.byAddress == nil {
		a.byAddress = map[string]*change{}
		for _, other := range a.changes {
			a.byAddress[other.plan.File+" "+other.Address] = other
		}
	}
	if c.JSON.ModuleAddress != "" {
		address = c.JSON.ModuleAddress + "." + address
	}
	return a.byAddress[c.plan.File+" "+address]
}

// standingDeployments are the Complete-mode ones that Terraform has already made.
func (a *analysis) standingDeployments() []*Deployment {
	var standing []*Deployment
	for _, d := range a.managedDeployments() {
		if d.Mode == arm.Complete {
			standing = append(standing, d)
		}
	}
	return standing
}

func (a *analysis) managedDeployments() []*Deployment {
	var found []*Deployment
	seen := map[string]bool{}
	for _, tf := range a.managedResources() {
		if !strings.HasSuffix(tf.Type, "template_deployment") && !strings.HasPrefix(tf.Type, "azapi_") {
			continue
		}
		c := &change{Change: terraform.Change{Address: tf.Address, Type: tf.Type, Before: tf.Values, Place: tf.Place}, plan: &plan{Plan: &terraform.Plan{}}}
		c.target, c.effect = tf.Target()
		if d := a.deploymentOf(c, before); d != nil && !seen[d.id().Key()] {
			seen[d.id().Key()] = true
			found = append(found, d)
		}
	}
	return found
}

func unknownAttribute(c *change, name string) []template.Unresolved {
	return []template.Unresolved{{Expression: c.describeUnknown(name), Reason: untilApply}}
}
