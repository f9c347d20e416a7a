package attribution

import (
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleTemplateDestroy = "template-destroy"

// templateDestroy: before azurerm deletes a template deployment's record, it
// deletes everything that the deployment made. No plan shows that.
func (a *Analysis) templateDestroy(d *Deletion) *Verdict {
	if d.Request == nil || d.Request.Sender != removal.Own {
		return nil
	}
	var best *Verdict
	for _, destroy := range a.templateDestroys {
		made, known := destroy.outputs.Declares(d.Resource)
		during, sameProcess := destroy.couldHaveSent(d.Request)
		if !during || known && !made || !made && (!sameProcess || !d.Resource.Group().Equal(destroy.Target.Group())) {
			continue
		}
		verdict := destroy.templateVerdict()
		rival := a.rivalRun(d)
		switch {
		case rival != nil && !made:
			continue
		case rival != nil:
			verdict.doubt(rival.Title() + ", which ran at the same time under the same identity")
		case !made:
			verdict.doubt("another of Terraform's deletes: what the template made is not known")
		case !sameProcess:
			verdict.doubt("a script under the same identity")
		default:
			return verdict.confirm("a script under the same identity: it carries the correlation id of the destroy")
		}
		best = verdict
	}
	return best
}

func (d *Destroy) templateVerdict() *Verdict {
	return &Verdict{
		Rule: ruleTemplateDestroy, Cause: result.CauseTerraform, Via: result.ViaTemplateDestroy, WithID: d.Target,
		Apply: d.Apply, Destroy: d, TriggeredBy: d.Address, Evidence: d.citations(),
		Explanation: "Deployment " + d.Target.Name() + " had made it, and destroying " + d.Address + " makes the provider delete all that the deployment made.",
	}
}

// couldHaveSent places a request within the destroy of a template deployment.
func (d *Destroy) couldHaveSent(request *removal.Request) (during, sameProcess bool) {
	apply, moment := d.Apply, request.Start()
	sameProcess = apply.correlations[request.Correlation()] > 0
	actor := apply.Actor
	during = apply.mayHaveSent(moment) && (d.Step != nil || sameProcess)
	// The record goes last.
	if record := d.Deletion; record != nil {
		sameProcess = sameProcess || record.Request.Correlation() == request.Correlation() && request.Correlation() != ""
		actor = record.Request.Actor
		during = !moment.Before(apply.notBefore()) && within(moment, record.Time.Add(-3*time.Hour), record.Time.Add(skew))
	}
	if step := d.Step; step != nil && !step.Start.IsZero() {
		during = moment.After(step.Start.Add(-skew)) && (step.End.IsZero() || moment.Before(step.End.Add(skew)))
	}
	return during && (sameProcess || actor == "" || actor == request.Actor), sameProcess
}

// findTemplateDestroys works out what each destroyed template deployment had made.
func (a *Analysis) findTemplateDestroys() {
	for _, apply := range a.Applies {
		if apply.Plan != nil {
			if deletes, known := apply.Plan.Feature("template_deployment", "delete_nested_items_during_deletion", true); known && !deletes {
				continue
			}
		}
		for _, destroy := range apply.Destroys {
			if destroy.Type == terraform.GroupDeploymentType {
				destroy.outputs = a.outputsOf(destroy)
				a.templateDestroys = append(a.templateDestroys, destroy)
				a.adoptCorrelation(destroy)
			}
		}
	}
}

func (a *Analysis) outputsOf(destroy *Destroy) *deployment.Contents {
	outputs := new(deployment.Contents)
	for _, run := range a.history.Named(destroy.Target) {
		// A record that began after the destroy is the replacement's.
		isOld := a.runs[run].Apply != destroy.Apply && (destroy.Deletion == nil || run.Start.Before(destroy.Deletion.Time))
		if isOld && run.Record != nil && len(run.Record.Outputs) > 0 {
			outputs.Add(run.Record.Outputs...)
		}
	}
	outputs.AddTemplate(deployment.Read(a.Estate, deployment.InState(destroy.Resource)).ExpandAs(destroy.Target))
	outputs.Whole = outputs.Expansion == nil && len(outputs.IDs) > 0
	return outputs
}

// adoptCorrelation finds the provider's id when the destroy of the deployment is all
// that the apply did: several of its outputs went under one id.
func (a *Analysis) adoptCorrelation(destroy *Destroy) {
	apply := destroy.Apply
	votes := map[string]int{}
	for _, id := range destroy.outputs.IDs {
		for _, d := range a.byKey[removal.Key(id)] {
			if d.Request != nil && d.Request.Sender == removal.Own && len(a.sweepers(d)) == 0 && a.stackBehind(d.Request) == nil {
				if during, _ := destroy.couldHaveSent(d.Request); during {
					votes[d.Request.Correlation()]++
				}
			}
		}
	}
	for correlation, count := range votes {
		if count >= 2 && correlation != "" && !slices.Contains(a.byCorrelation[correlation], apply) {
			apply.correlations[correlation] = count
			a.byCorrelation[correlation] = append(a.byCorrelation[correlation], apply)
		}
	}
}
