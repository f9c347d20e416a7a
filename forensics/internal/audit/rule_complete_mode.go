package audit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleCompleteMode = "complete-mode-deployment"

// sweeper is a Complete-mode deployment that may run again.
type sweeper struct {
	id       resourceid.ID
	address  string
	declares declarer
	proof    result.Citation
}

// completeMode: a group has a Complete-mode deployment in its history or in Terraform's state.
// Of history only the newest counts, as pipelines give each run of one template a new name.
func (a *audit) completeMode() []hazard {
	byGroup := map[string][]sweeper{}
	for group, resources := range a.deploymentsInState() {
		for _, resource := range resources {
			if arm.ParseMode(resource.Values.Text("deployment_mode")) == arm.Complete {
				byGroup[group] = append(byGroup[group], sweeperOf(resource))
			}
		}
	}
	for group, runs := range a.estate.records {
		for _, run := range slices.Backward(runs) {
			if run.Record.Mode != arm.Complete || run.ID.Group().IsZero() {
				continue
			}
			recorded := sweeper{run.ID, run.Address, run.Declares, run.Record.Place.Showing("the deployment's record: mode Complete")}
			if at := slices.IndexFunc(byGroup[group], func(s sweeper) bool { return s.id.Equal(run.ID) }); at >= 0 {
				byGroup[group][at].declares = either(run.Declares, byGroup[group][at].declares)
			} else {
				byGroup[group] = append(byGroup[group], recorded)
			}
			break
		}
	}
	return each(slices.Sorted(maps.Keys(byGroup)), func(group string) hazard { return a.completeModeHazard(byGroup[group]) })
}

func (a *audit) completeModeHazard(sweepers []sweeper) hazard {
	first, group := sweepers[0], sweepers[0].id.Group()
	next := a.estate.sweep(group, each(sweepers, func(s sweeper) declarer { return s.declares })...)
	message := fmt.Sprintf("Deployment %s runs in Complete mode in resource group %s. %s", first.id.Name(), group.Name(), next.sentence("Its next run"))
	if len(sweepers) > 1 {
		message = fmt.Sprintf("Deployments %s run in Complete mode in resource group %s. %s",
			phrase.Some(each(sweepers, func(s sweeper) string { return s.id.Name() }), mostNamed), group.Name(), next.sentence("Running them again"))
	}
	severity := result.SeverityMedium
	if slices.ContainsFunc(next.taken, isData) {
		severity = result.SeverityCritical
	} else if len(next.taken) > 0 {
		severity = result.SeverityHigh
	}
	return hazard{place: group, stakes: next.atRisk(), reach: []resourceid.ID{group}, Finding: result.Finding{
		Rule: ruleCompleteMode, Severity: severity, Message: message, ResourceID: first.id.String(), TerraformAddress: first.address,
		Remedy:   "Switch it to Incremental, or give it a group of its own. If it has deleted anything, save its record first: the next run replaces it.",
		Evidence: each(sweepers, func(s sweeper) result.Citation { return s.proof }),
	}}
}

// deploymentsInState returns, by group, the template deployments that Terraform manages.
func (a *audit) deploymentsInState() map[string][]terraform.Resource {
	if a.estate.managed != nil {
		return a.estate.managed
	}
	a.estate.managed = map[string][]terraform.Resource{}
	for _, known := range a.analysis.Estate.All() {
		if group := known.ID.Group(); terraform.DeploysToGroup(known.Managed.Type) && !group.IsZero() && !a.estate.isGone(group) {
			a.estate.managed[group.Key()] = append(a.estate.managed[group.Key()], known.Managed)
		}
	}
	return a.estate.managed
}

func sweeperOf(resource terraform.Resource) sweeper {
	values := resource.Values
	s := sweeper{
		id: values.ID("id"), address: resource.Address, proof: resource.Place.Showing("the state: " + resource.Address + " has mode Complete"),
		declares: unknownTemplate,
	}
	expansion, err := template.Expand(template.Input{
		Template:   []byte(values.Text("template_content") + values.Text("template_body")),
		Parameters: []byte(values.Text("parameters_content") + values.Text("parameters_body")),
		// The legacy resource's map of parameters is not read.
		ParametersUnknown: len(values.Block("parameters")) > 0,
		Scope:             s.id.Group(), Name: s.id.Name(),
	})
	if err == nil {
		s.declares = expansion.Declares
	}
	return s
}

func unknownTemplate(resourceid.ID) (declared, known bool) { return false, false }

func either(first, second declarer) declarer {
	return func(id resourceid.ID) (bool, bool) {
		if declared, known := first(id); known {
			return declared, true
		}
		return second(id)
	}
}
