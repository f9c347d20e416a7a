package preflight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/effect"
	"github.com/azforensics/azforensics/forensics/internal/ledger"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

// conclude turns threats into findings and gaps, and gives each resource its worst outcome.
func (a *analysis) conclude() *result.Result {
	a.accept()
	r := &result.Result{Templates: a.templates, Findings: a.stateLosses()}
	var others []result.Finding
	for _, t := range a.threats {
		if finding, ok := t.finding(); ok {
			others = append(others, finding)
		}
		a.gapForDoubts(t)
	}
	slices.SortStableFunc(others, func(x, y result.Finding) int { return cmp.Compare(y.Severity.Rank(), x.Severity.Rank()) })
	r.Findings = append(r.Findings, others...)
	for _, o := range slices.SortedFunc(maps.Values(a.outcomes), compareOutcomes) {
		r.Predictions = append(r.Predictions, o.Prediction)
	}
	r.Gaps, r.Verdict = a.gaps, ledger.Verdict(len(r.Findings) > 0, a.gaps, a.set.Gaps)
	r.Summary.Plan = a.planSummary()
	r.Summary.Headline, r.Summary.Notes = a.headline(r), a.notes
	return r
}

// compareOutcomes puts the worst fate first, and within it state, data, and what the plan hides.
func compareOutcomes(x, y *outcome) int {
	first := func(x, y bool) int {
		if x == y {
			return 0
		} else if x {
			return -1
		}
		return 1
	}
	order := cmp.Or(effect.CompareFates(x.Fate, y.Fate), first(x.HoldsState, y.HoldsState), first(x.HoldsData, y.HoldsData), first(!x.Planned, !y.Planned))
	if order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(x.key(), y.key()), cmp.Compare(x.ResourceType, y.ResourceType), cmp.Compare(x.Explanation, y.Explanation))
}

func (o *outcome) key() string {
	if o.resource != nil {
		return o.resource.ID.Key()
	}
	return o.label()
}

// label is the id, or else the best name that there is.
func (o *outcome) label() string {
	if o.ResourceID != nil {
		return *o.ResourceID
	}
	return cmp.Or(o.TerraformAddress, o.Name)
}

func (t *threat) finding() (result.Finding, bool) {
	var lost []*outcome
	for _, o := range t.outcomes {
		if t.alarms(o) && o.Accepted == "" {
			lost = append(lost, o)
		}
	}
	if len(lost) == 0 {
		return result.Finding{}, false
	}
	slices.SortFunc(lost, compareOutcomes)
	f := result.Finding{
		Rule: t.rule, Severity: t.severity, Message: cmp.Or(t.message, t.action+". "+describeLosses(lost)),
		ResourceID: t.subject.String(), TerraformAddress: t.address, Remedy: t.remedy, Snippet: t.snippet, Evidence: t.evidence,
	}
	for _, o := range lost {
		f.Resources = append(f.Resources, o.label())
		if o.HoldsData {
			f.Severity = raised[t.severity]
		}
	}
	return f, true
}

var raised = map[result.Severity]result.Severity{result.SeverityMedium: result.SeverityHigh, result.SeverityHigh: result.SeverityCritical}

func describeLosses(lost []*outcome) string {
	counts := map[result.Fate]int{}
	var data []string
	for _, o := range lost {
		if counts[o.Fate]++; o.HoldsData {
			data = append(data, cmp.Or(o.Name, o.TerraformAddress))
		}
	}
	var parts []string
	if n := counts[result.FateDelete]; n > 0 {
		parts = append(parts, "deletes "+phrase.Count(n, "resource")+" with no destroy planned")
	}
	if n := counts[result.FateAtRisk]; n > 0 {
		parts = append(parts, "puts at risk "+phrase.Count(n, "resource")+" that the same apply creates")
	}
	if n := counts[result.FateCannotTell]; n > 0 {
		parts = append(parts, "may delete "+phrase.Count(n, "resource"))
	}
	sentence := "That " + strings.Join(parts, ", and ") + "."
	if len(data) > 0 {
		sentence += " Holding data: " + phrase.Some(data, mostNamed) + "."
	}
	return sentence
}

// gapForDoubts makes sure that no cannot-tell passes for clean.
func (a *analysis) gapForDoubts(t *threat) {
	names := map[string][]string{}
	for _, o := range t.outcomes {
		if o.Fate == result.FateCannotTell && o.doubt != "" && o.Accepted == "" && !t.alarms(o) {
			names[o.doubt] = append(names[o.doubt], cmp.Or(o.Name, o.TerraformAddress))
		}
	}
	for _, doubt := range slices.Sorted(maps.Keys(names)) {
		slices.Sort(names[doubt])
		a.gap(result.Gap{
			Code: GapCannotTell, File: t.evidence[len(t.evidence)-1].File,
			Message: fmt.Sprintf("Whether %s deletes %s cannot be told: %s.", cmp.Or(t.address, t.evidence[0].File), phrase.Some(names[doubt], mostNamed), doubt),
			Remedy:  "Make the value known before the apply, add a saved what-if result, or accept the loss in the allow-list.",
		})
	}
}

func (a *analysis) planSummary() *result.PlanSummary {
	if len(a.plans) == 0 {
		return nil
	}
	summary := &result.PlanSummary{}
	for _, p := range a.plans {
		summary.Add, summary.Change, summary.Destroy = summary.Add+p.Totals.Add, summary.Change+p.Totals.Change, summary.Destroy+p.Totals.Destroy
	}
	for _, c := range a.changes {
		if c.Destroys() && c.effect == terraform.EditsAnother {
			summary.DeleteNothing = append(summary.DeleteNothing, c.Address)
		}
		if !c.Actions.NoOp() {
			continue
		}
		if d := deployment.Read(a.estate.Estate, deployment.Before(c.Change)); d != nil && d.Mode == arm.Complete {
			a.note(c.Address + " is in Complete mode. This plan does not run it, but any change to it will.")
		}
	}
	return summary
}

func (a *analysis) headline(r *result.Result) string {
	var hidden, atRisk, doubtful, moved, accepted int
	state := ""
	for _, p := range r.Predictions {
		switch {
		case p.Fate == result.FateKeep:
			continue
		case p.Accepted != "":
			accepted++
			continue
		case p.Fate == result.FateCannotTell:
			doubtful++
		case p.Fate == result.FateAtRisk:
			atRisk++
		case p.MovedTo != "":
			moved++
		case !p.Planned:
			hidden++
		}
		if p.HoldsState && p.Fate == result.FateDelete && state == "" {
			state = "The storage account " + p.Name + ", which holds Terraform state, would be deleted. "
		}
	}
	subject, beyond := "This deployment", ""
	if r.Summary.Plan != nil {
		subject, beyond = "This apply", " beyond the "+phrase.Count(r.Summary.Plan.Destroy, "destroy")+" in the plan"
		if r.Summary.Plan.Destroy == 0 {
			beyond = ", although the plan shows no destroy"
		}
	}
	switch {
	case r.Verdict == result.VerdictInconclusive && doubtful > 0:
		return fmt.Sprintf("%s may delete %s, whose fate cannot be told from this evidence.", subject, phrase.Count(doubtful, "resource"))
	case r.Verdict == result.VerdictInconclusive:
		return "No hidden deletion was found, but the evidence has gaps that could hide one."
	case r.Verdict == result.VerdictClean:
		return cleanHeadline(subject, r.Summary.Plan, hidden, accepted)
	case hidden > 0:
		return fmt.Sprintf("%s%s would delete %s%s.", state, subject, phrase.Count(hidden, "resource"), beyond)
	case atRisk > 0:
		return fmt.Sprintf("%s%s creates %s that its own Complete-mode deployment may then delete.", state, subject, phrase.Count(atRisk, "resource"))
	case moved > 0:
		return fmt.Sprintf("%s%s would destroy %s that merely moved.", state, subject, phrase.Count(moved, "resource"))
	}
	return r.Findings[0].Message
}

func cleanHeadline(subject string, plan *result.PlanSummary, incidental, accepted int) string {
	var parts []string
	if plan != nil && plan.Destroy > 0 {
		parts = append(parts, "the "+phrase.Count(plan.Destroy, "destroy")+" in the plan")
	}
	if incidental > 0 {
		parts = append(parts, phrase.Count(incidental, "part")+" of what it destroys")
	}
	if accepted > 0 {
		parts = append(parts, phrase.Count(accepted, "accepted deletion"))
	}
	if len(parts) == 0 {
		return subject + " deletes nothing."
	}
	return subject + " deletes nothing beyond " + strings.Join(parts, " and ") + "."
}
