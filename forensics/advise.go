package forensics

import (
	"time"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/investigation"
	"github.com/azforensics/azforensics/forensics/internal/postmortem"
	"github.com/azforensics/azforensics/forensics/internal/recovery"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

// advise adds recovery, cautions and the post-mortem to an investigation's deletions.
func advise(v *investigation.Investigation, e *Evidence, now time.Time) {
	r := v.Result
	r.Recovery = recovery.Plan(r.Deletions, e.set.Terraform, now)
	r.Summary.Cautions = postmortem.Cautions(r, v)
	r.PostMortem = postmortem.Review(v, e.set, checkAppliedPlan(v, e, now))
}

// checkAppliedPlan is the pre-flight check that could have run before the apply. It
// gets the plan alone: a resource list in the evidence may date from after the loss.
func checkAppliedPlan(v *investigation.Investigation, e *Evidence, now time.Time) *result.Result {
	plan, found := postmortem.AppliedPlan(v, e.set.Terraform.Plans)
	if !found {
		return nil
	}
	alone := &evidence.Set{Terraform: terraform.Files{Plans: []terraform.Plan{plan}}}
	// A plan that the check refuses gives a nil result, and the review then says nothing of a gate.
	check, _ := Preflight(&Evidence{alone}, PreflightOptions{Now: now})
	return check
}
