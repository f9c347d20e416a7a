package preflight

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// Deployment is one run of a template.
type Deployment struct {
	// Input has a nil Template when that is not known.
	template.Input
	// Mode is zero when it is not known.
	Mode arm.Mode
	// Address is Terraform's, or "" for a bare template.
	Address string
	Place   result.Citation
	// Outputs, if not nil, are what an earlier run deployed, and stand in for the template.
	Outputs []resourceid.ID

	// scopeUnknown says that it may go to any group of the subscription in Scope, or of any if that is zero.
	scopeUnknown bool
	unknowns     []template.Unresolved
	rollback     *arm.Rollback
	preview      *preview
	// expanded is set once expansion is; that stays nil if there is no template to expand.
	expanded  bool
	expansion *template.Expansion
}

// Bare is a template outside any plan.
type Bare struct {
	Template, Parameters arm.Document
	// Scope is the id of the deployment's scope, "/" for the tenant, or "" to take the resource list's group.
	Scope, Mode, Name, Location string
	// Compiled says that Template's text is not the file's own, so that its lines point nowhere.
	Compiled bool
}

func (d *Deployment) title() string { return cmp.Or(d.Address, d.Place.File, d.Name) }

func (d *Deployment) id() resourceid.ID {
	if d.Name == "" || d.scopeUnknown || !isWhole(d.Scope) {
		return resourceid.ID{}
	}
	return resourceid.From(d.Scope.String() + "/providers/" + arm.DeploymentType + "/" + d.Name)
}

// ScopeKnown reports whether Scope is really where it deploys to.
func (d *Deployment) ScopeKnown() bool {
	return !d.scopeUnknown && (d.Scope.IsZero() || isWhole(d.Scope))
}

func (d *Deployment) doesNotKnow(what, reason string) {
	d.unknowns = append(d.unknowns, template.Unresolved{Expression: what, Reason: reason})
}

// declares reports whether the deployment deploys id. Doubt, if not "", says why that is not known.
func (d *Deployment) declares(id resourceid.ID) (declared bool, doubt string) {
	switch {
	case d.Outputs != nil:
		return slices.ContainsFunc(d.Outputs, id.Equal), ""
	case d.expansion == nil:
		return false, "its template is not known"
	}
	if declared, known := d.expansion.Declares(id); known {
		return declared, ""
	}
	part, _ := d.expansion.Doubt(id)
	return false, fmt.Sprintf("the template may declare it: %s cannot be worked out, as %s", part.Expression, part.Reason)
}

func (a *analysis) findDeployments() error {
	for _, c := range a.changes {
		if !c.writes() {
			continue
		}
		if d := a.deploymentOf(c, after); d != nil {
			a.deployments = append(a.deployments, d)
		}
	}
	if a.options.Bare != nil {
		d, err := a.bareDeployment(a.options.Bare)
		if err != nil {
			return err
		}
		a.deployments = append(a.deployments, d)
	} else if len(a.indexed) == 0 && len(a.set.ARM.WhatIfs) == 0 {
		return errors.New("the evidence holds no plan, template or what-if result\nhint: save a plan with terraform show -json PLANFILE > plan.json, or name a template with --template")
	}
	return nil
}

func (a *analysis) bareDeployment(bare *Bare) (*Deployment, error) {
	d := &Deployment{
		Input: template.Input{Template: bare.Template.Text, Parameters: bare.Parameters.Text, Name: bare.Name, Location: bare.Location},
		Mode:  arm.ParseMode(cmp.Or(bare.Mode, string(arm.Incremental))), Place: result.Citation{File: bare.Template.File},
	}
	if d.Mode == "" {
		return nil, fmt.Errorf("the mode is Complete or Incremental, not %q", bare.Mode)
	}
	if bare.Mode == "" {
		a.note("No mode was given, so the template was checked as Incremental. Pass --mode Complete if that is how it is deployed.")
	}
	var err error
	if d.Scope, err = a.bareScope(bare.Scope); err != nil {
		return nil, err
	}
	if d.Mode == arm.Complete && !d.Scope.IsGroup() {
		return nil, errors.New("only a deployment to a resource group can be in Complete mode\nhint: give the group's id as --scope")
	}
	d.Location, d.expanded = cmp.Or(d.Location, a.groupLocation(d.Scope)), true
	if d.expansion, err = template.Expand(d.Input); err != nil {
		file := bare.Template.File
		if fault, ok := errors.AsType[*template.Error](err); ok && fault.InParameters {
			file = bare.Parameters.File
		} else if bare.Compiled {
			file += " (as compiled)"
		}
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return d, nil
}

func (a *analysis) bareScope(text string) (resourceid.ID, error) {
	const form = "/subscriptions/ID/resourceGroups/NAME"
	if text == "" {
		groups := slices.DeleteFunc(a.estate.all(), func(r *resource) bool { return !r.id.IsGroup() })
		if len(groups) != 1 {
			return resourceid.ID{}, errors.New("the template needs a scope to deploy to\nhint: pass --scope " + form)
		}
		a.note("No scope was given, so the template was checked against " + groups[0].id.Name() + ", the only group in the evidence.")
		return groups[0].id, nil
	}
	id := resourceid.From(text)
	isScope := id.IsGroup() || id.Subscription() != "" && id.Parent().IsZero() || id.Is("Microsoft.Management/managementGroups")
	if !isScope && strings.TrimSpace(text) != "/" {
		return id, fmt.Errorf("%q is not the id of a resource group, subscription or management group, nor / for the tenant\nhint: a group's id is %s", text, form)
	}
	return id, nil
}

// groupLocation returns what Terraform knows of a group's location, or "".
func (a *analysis) groupLocation(group resourceid.ID) string {
	for _, c := range a.changes {
		if c.Type == "azurerm_resource_group" && c.Creates() && strings.EqualFold(c.After.Text("name"), group.Name()) {
			return c.After.Text("location")
		}
	}
	if r := a.estate.find(group); r != nil && r.values != nil {
		return r.values.Text("location")
	}
	for _, p := range a.indexed {
		for _, data := range p.data {
			if id, _ := data.AttributeValues["id"].(string); data.Type == "azurerm_resource_group" && strings.EqualFold(id, group.String()) {
				location, _ := data.AttributeValues["location"].(string)
				return location
			}
		}
	}
	return ""
}

// expand expands the deployment's template, once. A broken one in a plan is a gap, so that the rest is still checked.
func (a *analysis) expand(d *Deployment) {
	if d.expanded || d.Template == nil || d.scopeUnknown {
		return
	}
	d.expanded = true
	var err error
	if d.expansion, err = template.Expand(d.Input); err != nil {
		what := "template"
		if fault, ok := errors.AsType[*template.Error](err); ok && fault.InParameters {
			what = "parameters"
		}
		d.unknowns = append(d.unknowns, template.Unresolved{Expression: what, Reason: err.Error()})
		a.gap(result.Gap{
			Code: GapBrokenTemplate, File: d.Place.File, Remedy: "Mend it and plan again.",
			Message: fmt.Sprintf("The %s of %s cannot be expanded: %v.", what, d.title(), err),
		})
	}
}

// run predicts what one deployment does.
func (a *analysis) run(d *Deployment) {
	a.expand(d)
	a.describe(d)
	if d.expansion != nil && len(d.expansion.NestedComplete) > 0 {
		a.note(fmt.Sprintf("%s nests a deployment in Complete mode at line %d of its template. Azure refuses that, so it is not counted as deleting.",
			d.title(), d.expansion.NestedComplete[0]))
	}
	if d.Mode != arm.Incremental {
		a.completeMode(d)
	}
	if d.rollback != nil {
		a.rollback(d)
	}
	a.templateDrops(d)
}

func (a *analysis) describe(d *Deployment) {
	entry := result.Template{Name: d.Name, TerraformAddress: d.Address, Mode: cmp.Or(string(d.Mode), "unknown")}
	if d.ScopeKnown() {
		entry.Scope = cmp.Or(d.Scope.String(), "/")
	}
	unresolved := d.unknowns
	if d.expansion != nil {
		for _, id := range d.expansion.Declared {
			entry.Declared = append(entry.Declared, id.String())
		}
		unresolved = slices.Concat(unresolved, d.expansion.Unresolved)
	}
	for _, part := range unresolved {
		entry.Unresolved = append(entry.Unresolved, result.Unresolved(part))
	}
	a.templates = append(a.templates, entry)
}

// citations point at the deployment; for a template file, at its list of resources.
func (a *analysis) citations(d *Deployment) []result.Citation {
	place := d.Place
	if bare := a.options.Bare; bare != nil && d.Address == "" && !bare.Compiled && d.expansion != nil {
		place.Line = d.expansion.Line
	}
	return []result.Citation{place.Showing("deploys " + cmp.Or(d.Name, "the template"))}
}
