package attribution

import "github.com/azforensics/azforensics/forensics/result"

const ruleTerraformCorrelation = "terraform-correlation"

// terraformCorrelation: the delete carries an apply's correlation id, though no destroy names it.
func (a *Analysis) terraformCorrelation(d *Deletion) *Verdict {
	if d.destroy != nil {
		return d.destroy.verdict().doubt("a delete by other means at about that time: only the id ties it to the plan's destroy")
	}
	if d.Request == nil {
		return nil
	}
	request := d.Request
	apply := a.applyBehind(request.Correlation(), request.Start())
	if apply == nil && request.HasStart() {
		apply = a.cutApplyBehind(request.Correlation(), request.Actor, request.Start())
	}
	if apply == nil && !a.inDebugLog(request.Correlation()) {
		return nil
	}
	verdict := &Verdict{
		Rule: ruleTerraformCorrelation, Cause: result.CauseTerraform, Via: result.ViaItself, Apply: apply,
		Explanation: "It carries the correlation id of a Terraform apply, in a part of the apply that the evidence does not show.",
	}
	if apply != nil && apply.namesEveryDestroy() {
		verdict.Explanation = "It carries the correlation id of a Terraform apply that did not list it: the provider or Azure removed it during another change."
	}
	return verdict.doubt("a template or an Azure service acting under the same correlation id")
}
