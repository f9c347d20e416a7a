package attribution

import (
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// plannedDeployment is a template deployment that an apply created or updated.
type plannedDeployment struct {
	address string
	// configured is nil when no plan has it.
	configured *deployment.Deployment
	step       *terraform.Step
	// Of name and group, either may be unknown; id has all, but only for one that exists.
	id          resourceid.ID
	name, group string
	mode        arm.Mode
}

// bindTerraformDeployments ties each deployment in Terraform's files to the run that it started.
func (a *Analysis) bindTerraformDeployments() {
	applies := slices.Clone(a.Applies)
	slices.SortStableFunc(applies, func(x, y *Apply) int { return y.rank() - x.rank() })
	unlogged := map[string]bool{}
	for _, apply := range applies {
		for _, planned := range apply.deployments() {
			run, firmly := a.runOf(apply, planned)
			switch {
			case run != nil && (run.Apply == nil || firmly && !run.firmly):
				a.bind(run, apply, planned, firmly)
			case run == nil && !unlogged[planned.address] && (planned.step != nil || apply.Log == nil && !apply.from.IsZero()):
				unlogged[planned.address] = true
				a.addUnloggedRun(apply, planned)
			}
		}
	}
	for _, run := range a.Runs {
		a.hintFromState(run)
	}
}

func (p *Apply) deployments() []*plannedDeployment {
	var found []*plannedDeployment
	byAddress := map[string]*plannedDeployment{}
	if p.Plan != nil {
		for i := range p.Plan.Changes {
			if planned := plannedFrom(p.known, &p.Plan.Changes[i]); planned != nil {
				found, byAddress[planned.address] = append(found, planned), planned
			}
		}
	}
	if p.Log == nil {
		return found
	}
	for i := range p.Log.Steps {
		step := &p.Log.Steps[i]
		id := resourceid.From(step.ID)
		deploys := terraform.DeploysToGroup(step.Type) || byAddress[step.Address] != nil || id.Is(arm.DeploymentType) && !id.Group().IsZero()
		if step.Action == tfjson.ActionDelete || !deploys {
			continue
		}
		planned := byAddress[step.Address]
		if planned == nil {
			planned = &plannedDeployment{address: step.Address}
			found = append(found, planned)
		}
		planned.step = step
		if !terraform.IsMasked(id.String()) {
			planned.id = id
		} else if planned.name == "" && !id.IsZero() && terraform.NewMask(id.String()).KeepsName() {
			planned.name = id.Name()
		}
	}
	// An apply that stopped at an error never began the steps that it does not show.
	return slices.DeleteFunc(found, func(planned *plannedDeployment) bool {
		return planned.step == nil && p.Log.Ended && p.Log.Planned != nil
	})
}

func plannedFrom(known *estate.Estate, change *terraform.Change) *plannedDeployment {
	if !change.Writes() {
		return nil
	}
	configured := deployment.Read(known, deployment.After(change))
	if configured == nil || !configured.ToGroup {
		return nil
	}
	planned := &plannedDeployment{
		address: change.Address, configured: configured, name: configured.Name, group: configured.Scope.Group().Name(), mode: configured.Mode,
	}
	if id := change.Before.ID("id"); change.Actions.Update() && !terraform.IsMasked(id.String()) {
		planned.id = id
	}
	return planned
}

func (d *plannedDeployment) fits(run *Run) bool {
	if !d.id.IsZero() {
		return d.id.Equal(run.ID)
	}
	agrees := func(planned, actual string) bool {
		return terraform.IsMasked(planned) || strings.EqualFold(planned, actual)
	}
	return !run.ID.Group().IsZero() && agrees(d.name, run.ID.Name()) && agrees(d.group, run.ID.Group().Name())
}

// runOf is firm when the clock or the correlation id shows the run to be this apply's.
func (a *Analysis) runOf(apply *Apply, planned *plannedDeployment) (run *Run, firmly bool) {
	step := planned.step
	isTimed := step != nil && !step.Start.IsZero()
	isNamed := !planned.id.IsZero() || !terraform.IsMasked(planned.name)
	var possible, correlated []*Run
	for _, run := range a.Runs {
		switch {
		case run.Kind != history.Deployment || run.Unlogged || !planned.fits(run) || run.Until().Before(apply.notBefore()):
		case !run.StartUnseen && run.Start.Before(apply.notBefore()):
		case isTimed && !run.StartUnseen && !within(run.Start, step.Start.Add(-skew), step.Start.Add(5*time.Minute)):
		case apply.Actor != "" && run.Actor != "" && run.Actor != apply.Actor:
		case !isNamed && run.Apply == apply:
		case apply.correlations[run.Correlation] > 0 && apply.mayHaveSent(run.Start):
			correlated = append(correlated, run)
		case isNamed && (isTimed || apply.from.IsZero() || apply.mayHaveSent(run.Start)) || len(apply.correlations) == 0:
			possible = append(possible, run)
		}
	}
	switch {
	case len(correlated) > 0:
		return correlated[0], len(correlated) == 1 || isNamed && isTimed && correlated[1].Start.Sub(correlated[0].Start) > skew
	case len(possible) == 0 || len(possible) > 1 && (!isNamed || apply.notBefore().IsZero()):
		return nil, false
	}
	// A later run of the same name fits as well, unless the step's own clock or length says otherwise.
	run = possible[0]
	lasted := step != nil && step.Done && !run.End.IsZero() && (step.Elapsed-run.End.Sub(run.Start)).Abs() < 30*time.Second
	soonAfterPlan := !apply.notBefore().IsZero() && run.Start.Sub(apply.notBefore()) < time.Hour
	return run, isNamed && len(possible) == 1 && (isTimed || lasted && soonAfterPlan)
}

func (a *Analysis) bind(run *Run, apply *Apply, planned *plannedDeployment, firmly bool) {
	// Azure's record outranks a plan that says otherwise: that plan is another run's.
	if planned.mode != "" && run.Mode != "" && planned.mode != run.Mode {
		if firmly = false; planned.step == nil {
			return
		}
	}
	run.Apply, run.Address, run.planned, run.firmly = apply, planned.address, planned, firmly
	if planned.mode != "" {
		run.ModeHint = planned.mode
		run.hint = planned.configured.Place.Showing("the plan: " + planned.address + " has mode " + string(planned.mode))
		if firmly && run.Mode == "" {
			run.Mode, run.ModeProof = run.ModeHint, run.hint
		}
	} else if planned.step != nil {
		run.hint = planned.step.Place.Showing("Terraform deployed " + planned.address)
	}
	if run.Unlogged || !firmly && planned.step == nil {
		return
	}
	apply.saw(run.Start, run.Until())
	if apply.Actor == "" {
		apply.Actor = run.Actor
	}
	if run.Correlation != "" && apply.correlations[run.Correlation] == 0 {
		apply.correlations[run.Correlation] = 1
		a.byCorrelation[run.Correlation] = append(a.byCorrelation[run.Correlation], apply)
	}
}

// addUnloggedRun stands in for a run that neither the log nor a record shows.
func (a *Analysis) addUnloggedRun(apply *Apply, planned *plannedDeployment) {
	run := &Run{Unlogged: true, Run: &history.Run{ID: planned.id, Kind: history.Deployment, State: history.Unknown, Actor: apply.Actor}}
	if subscription := apply.subscription(); run.ID.IsZero() && planned.name != "" && planned.group != "" && subscription != "" {
		run.ID = resourceid.From("/subscriptions/" + subscription + "/resourceGroups/" + planned.group + "/providers/" + arm.DeploymentType + "/" + planned.name)
	}
	if step := planned.step; step != nil {
		run.Start, run.End = step.Start, step.End
		if step.Done {
			run.State = history.Succeeded
		} else if step.Failed {
			run.State = history.Failed
		}
	}
	a.bind(run, apply, planned, planned.step != nil)
	a.Runs, a.unloggedRuns = append(a.Runs, run), append(a.unloggedRuns, run)
}

// subscription returns the one subscription that the plan's resources lie in, or "".
func (p *Apply) subscription() string {
	found := ""
	if p.Plan != nil {
		for _, resource := range p.Plan.Prior {
			switch subscription := resource.Values.ID("id").Subscription(); {
			case subscription == "":
			case found != "" && found != subscription:
				return ""
			default:
				found = subscription
			}
		}
	}
	return found
}

// hintFromState uses a state's word for the mode, which is that of some run of the name.
func (a *Analysis) hintFromState(run *Run) {
	known := a.Estate.Find(run.ID)
	if known == nil || known.Managed.Address == "" || run.Kind == history.Stack {
		return
	}
	if run.Address == "" {
		run.Address = known.Managed.Address
	}
	for _, resource := range a.Estate.AtAddress(known.Managed.Address) {
		configured := deployment.Read(a.Estate, deployment.InState(resource))
		if run.ModeHint == "" && configured != nil && configured.Mode == arm.Complete {
			run.ModeHint, run.hint = arm.Complete, resource.Place.Showing("the state: "+resource.Address+" has mode Complete")
		}
	}
}
