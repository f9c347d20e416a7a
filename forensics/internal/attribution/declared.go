package attribution

import (
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// declared is what a template deployed, from Azure's records or from the template itself.
type declared struct {
	ids       map[string]resourceid.ID
	expansion *template.Expansion
	// whole is true when ids is Azure's own full list.
	whole bool
}

func (d *declared) add(ids ...resourceid.ID) {
	if d.ids == nil {
		d.ids = map[string]resourceid.ID{}
	}
	for _, id := range ids {
		if !id.IsZero() {
			d.ids[id.Key()] = id
		}
	}
}

func (d *declared) has(id resourceid.ID) (has, known bool) {
	if _, listed := d.ids[id.Key()]; listed {
		return true, true
	}
	if d.whole || d.expansion == nil {
		return false, d.whole
	}
	return d.expansion.Declares(id)
}

// expand leaves the answer unknown for a template that cannot be expanded.
func (d *declared) expand(deployment resourceid.ID, text, parameters []byte) {
	if len(text) == 0 || deployment.Group().IsZero() {
		return
	}
	expansion, err := template.Expand(template.Input{Template: text, Parameters: parameters, Scope: deployment.Group(), Name: deployment.Name()})
	if err == nil {
		d.expansion = expansion
		d.add(expansion.Declared...)
	}
}

func (d *declared) expandResource(deployment resourceid.ID, values terraform.Values, parametersKnown bool) {
	if parametersKnown {
		text := values.Text("template_content") + values.Text("template_body")
		d.expand(deployment, []byte(text), []byte(values.Text("parameters_content")+values.Text("parameters_body")))
	}
}

// Declares reports whether the run's template holds a resource, and whether that is known.
func (r *Run) Declares(id resourceid.ID) (has, known bool) { return r.declared.has(id) }

// Declared returns the resources known to be in the run's template, in no order.
func (r *Run) Declared() map[string]resourceid.ID { return r.declared.ids }

func (a *Analysis) learnDeclared() {
	for _, run := range a.Runs {
		if run.Kind == history.Deployment {
			a.learnTemplate(run)
		}
	}
	for _, run := range a.Runs {
		if run.Kind != history.Rollback {
			continue
		}
		// A rollback keeps what the deployment that it reruns had.
		for _, earlier := range a.history.Named(run.RollbackTo) {
			if earlier.Record != nil {
				run.declared = a.runs[earlier].declared
			}
		}
		for _, failed := range a.history.Named(run.ID) {
			if failed.End.Equal(run.Start) {
				run.Apply, run.Address = a.runs[failed].Apply, a.runs[failed].Address
			}
		}
	}
}

func (a *Analysis) learnTemplate(run *Run) {
	for _, operation := range run.Operations {
		// A template also reads resources that it only refers to, and those are not kept.
		if operation.Kind == "create" {
			run.declared.add(operation.Target)
		}
	}
	if run.Record != nil && len(run.Record.Outputs) > 0 {
		run.declared.add(run.Record.Outputs...)
		run.declared.whole = true
		return
	}
	if !run.MayBeComplete() && len(a.Runs) > 1 && run.planned == nil {
		return
	}
	if planned := run.planned; planned != nil && planned.change != nil && run.firmly {
		run.declared.expandResource(run.ID, planned.change.After, parametersKnown(run.Apply.Plan, planned.change))
		return
	}
	if run.Record == nil {
		return
	}
	templates := a.set.ARM.Templates
	for _, document := range templates {
		isOnlyPair := document.Deployment.IsZero() && len(templates) == 1 && len(a.set.ARM.Deployments) == 1
		if isOnlyPair || document.Deployment.Equal(run.ID) {
			run.declared.expand(run.ID, document.Text, run.Record.Parameters)
		}
	}
}

// parametersKnown tells parameters that were left out from those that only the apply knew.
func parametersKnown(plan *terraform.Plan, change *terraform.Change) bool {
	if change.After.Text("parameters_content") != "" || change.Type != terraform.GroupDeploymentType {
		return len(change.After.Block("parameters")) == 0
	}
	return !plan.Sets(change, "parameters_content")
}
