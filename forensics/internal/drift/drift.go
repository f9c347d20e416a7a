// Package drift explains a plan's "changed outside of Terraform".
//
// It works from values, never from a provider's schema. Each difference is judged
// alone, and is real unless the plan shows it to be noise or another resource's work.
package drift

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/investigation"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

const planHint = "\nhint: terraform plan -out=tfplan, then terraform show -json tfplan > plan.json"

// Explain reports the drift in the latest plan of each state.
func Explain(set *evidence.Set, scope result.Scope) (*result.Result, error) {
	plans, notes := latestPlans(set.Terraform.Plans)
	switch {
	case len(plans) > 0:
	case len(set.Terraform.Plans) > 0:
		return nil, errors.New(set.Terraform.Plans[0].File + ": a plan as text hides most drift and most values" + planHint)
	default:
		return nil, errors.New("no Terraform plan among the evidence" + planHint)
	}
	analysis := attribution.Attribute(set)
	mask := masker{slices.Compact(slices.Sorted(slices.Values(set.Terraform.Secrets)))}
	r := &result.Result{Scope: scope, Summary: result.Summary{Notes: notes}}
	outOfScope := func(e *entry) bool { return !investigation.Selects(scope, e.place(), e.change.Address) }
	var all []*entry
	for _, plan := range plans {
		p := newPlanReader(plan, newRecord(set, analysis, scope, plan.Time), mask)
		entries := p.explain()
		for _, e := range slices.DeleteFunc(p.unnoticed(entries), outOfScope) {
			r.Findings = append(r.Findings, unnoticedFinding(e))
		}
		entries = slices.DeleteFunc(entries, outOfScope)
		r.Summary.Cautions = append(r.Summary.Cautions, p.cautions(entries)...)
		p.listGaps(r, entries)
		all = append(all, entries...)
	}
	slices.SortStableFunc(all, func(a, b *entry) int {
		return cmp.Or(byGravity(a.out.Kind, b.out.Kind), strings.Compare(a.change.Address, b.change.Address))
	})
	for _, e := range all {
		r.Drift = append(r.Drift, e.out)
	}
	addDeletions(r, set, analysis, all)
	checkScope(r, plans)
	conclude(r, all)
	return r, nil
}

// latestPlans drops each plan that shares a resource with a later one: it is an older view of the same state.
func latestPlans(all []terraform.Plan) (plans []*terraform.Plan, notes []string) {
	var newestFirst []*terraform.Plan
	for i := range all {
		if all[i].JSON != nil {
			newestFirst = append(newestFirst, &all[i])
		}
	}
	slices.SortStableFunc(newestFirst, func(a, b *terraform.Plan) int {
		return cmp.Or(b.Time.Compare(a.Time), len(b.Changes)-len(a.Changes), strings.Compare(a.File, b.File))
	})
	seenIn := map[[2]string]string{}
	for _, plan := range newestFirst {
		resources := slices.Clone(plan.Prior)
		for _, change := range plan.Drift {
			resources = append(resources, change.Old())
		}
		later := ""
		for _, resource := range resources {
			later = cmp.Or(later, seenIn[[2]string{resource.Address, resource.Values.Text("id")}])
		}
		if later != "" {
			notes = append(notes, "The drift in "+plan.File+" is not listed: "+later+" is a later plan of the same state.")
			continue
		}
		for _, resource := range resources {
			seenIn[[2]string{resource.Address, resource.Values.Text("id")}] = plan.File
		}
		plans = append(plans, plan)
	}
	return plans, notes
}

// addDeletions lists the deletions behind the entries as an investigation would, with those that took them along.
func addDeletions(r *result.Result, set *evidence.Set, analysis *attribution.Analysis, entries []*entry) {
	behind := map[*attribution.Deletion]bool{}
	for _, e := range entries {
		for _, d := range e.deletions {
			for ; d != nil && !behind[d]; d = d.With {
				behind[d] = true
			}
		}
	}
	if len(behind) == 0 {
		return
	}
	found := investigation.Narrow(set, analysis, result.Scope{}, func(d *attribution.Deletion) bool { return behind[d] }).Result
	r.Deletions, r.Deployments, r.Timeline = found.Deletions, found.Deployments, found.Timeline
	r.Summary.Deleted, r.Summary.Failed, r.Summary.InProgress = found.Summary.Deleted, found.Summary.Failed, found.Summary.InProgress
	r.Summary.Causes, r.Summary.InState = found.Summary.Causes, found.Summary.InState
	for _, gap := range found.Gaps {
		// The others are about an apply, and this plan has not been applied.
		if gap.Code == investigation.GapUnknownMode || gap.Code == investigation.GapStillRunning {
			r.Gaps = append(r.Gaps, gap)
		}
	}
}
