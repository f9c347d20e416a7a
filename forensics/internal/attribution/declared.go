package attribution

import (
	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// Declares reports whether the run's template holds a resource, and whether that is known.
func (r *Run) Declares(id resourceid.ID) (has, known bool) { return r.declared.Declares(id) }

// Declared returns the resources known to be in the run's template, in no order.
func (r *Run) Declared() map[string]resourceid.ID { return r.declared.IDs }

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
			run.declared.Add(operation.Target)
		}
	}
	if run.Record != nil && len(run.Record.Outputs) > 0 {
		run.declared.Add(run.Record.Outputs...)
		run.declared.Whole = true
		return
	}
	if !run.MayBeComplete() && len(a.Runs) > 1 && run.planned == nil {
		return
	}
	if planned := run.planned; planned != nil && planned.configured != nil && run.firmly {
		run.declared.AddTemplate(planned.configured.ExpandAs(run.ID))
		return
	}
	if run.Record == nil {
		return
	}
	templates := a.set.ARM.Templates
	for _, document := range templates {
		isOnlyPair := document.Deployment.IsZero() && len(templates) == 1 && len(a.set.ARM.Deployments) == 1
		if isOnlyPair || document.Deployment.Equal(run.ID) {
			exported := deployment.Deployment{Input: template.Input{Template: document.Text, Parameters: run.Record.Parameters}}
			run.declared.AddTemplate(exported.ExpandAs(run.ID))
		}
	}
}
