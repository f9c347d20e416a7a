package attribution

import (
	"fmt"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/result"
)

const (
	ruleDirect       = "direct"
	ruleHousekeeping = "service-housekeeping"
	ruleUnexplained  = "unexplained"
)

// direct: nothing else accounts for it. This is never confirmed, because any
// caller, a person too, may have run a Terraform whose files are not at hand.
func (a *Analysis) direct(d *Deletion) *Verdict {
	verdict := &Verdict{Rule: ruleDirect, Cause: result.CauseDirect, Via: result.ViaItself}
	if d.Request == nil || d.Request.Actor == "" {
		verdict.Rule, verdict.Cause, verdict.Confidence = ruleUnexplained, result.CauseUnknown, result.ConfidenceUnknown
		verdict.Explanation = "The records of this delete name no caller."
		return verdict
	}
	request := d.Request
	caller := a.Callers.Name(request.Actor)
	if !identity.IsPerson(caller) && (identity.IsService(caller) || catalog.IsManagedGroup(d.Resource.Group()) && !a.deploysOrApplies(request)) {
		verdict.Rule, verdict.Housekeeping = ruleHousekeeping, true
		verdict.Explanation = caller + " removed it, as an Azure service does with the resources that it manages."
		return verdict.doubt("the delete of its owner, which is not in the evidence")
	}
	verdict.Explanation = caller + " asked for this delete, and no Terraform evidence accounts for it."
	if run := a.rivalRun(d); run != nil {
		return verdict.doubt(run.Title() + ", which ran at the same time under the same identity")
	}
	if others := a.requestsByCorrelation[request.Correlation()] - 1; others > 0 && request.Correlation() != "" && !d.Resource.IsGroup() {
		return verdict.doubt(fmt.Sprintf("a Terraform run whose files are not at hand: %d more deletes share this correlation id, as Terraform's do", others))
	}
	return verdict.doubt("a Terraform run under that identity whose files are not at hand")
}
