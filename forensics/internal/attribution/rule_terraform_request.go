package attribution

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleTerraformRequest = "terraform-request"

// terraformRequest: the debug log shows the provider sending this DELETE.
func (a *Analysis) terraformRequest(d *Deletion) *Verdict {
	if d.Request == nil || d.Request.Sender != removal.Own {
		return nil
	}
	for _, sent := range a.sent[removal.Key(d.Resource)] {
		distance := d.Request.Start().Sub(sent.Time).Abs()
		isNearest := !slices.ContainsFunc(a.byKey[removal.Key(d.Resource)], func(other *Deletion) bool {
			start, _ := other.span()
			return start.Sub(sent.Time).Abs() < distance
		})
		if !isNearest || distance > skew {
			continue
		}
		verdict := &Verdict{
			Rule: ruleTerraformRequest, Cause: result.CauseTerraform, Via: result.ViaItself,
			Apply:       a.applyBehind(d.Request.Correlation(), d.Request.Start()),
			Explanation: "Terraform's provider sent the DELETE.",
			Evidence:    []result.Citation{sent.Place.Showing("the debug log has the request")},
		}
		if distance <= tight && a.inDebugLog(d.Request.Correlation()) {
			return verdict.confirm("a template under the same correlation id: the debug log has this very request")
		}
		return verdict.doubt("another delete at about that time")
	}
	return nil
}

func (a *Analysis) indexSentRequests() {
	a.sent = map[string][]terraform.Request{}
	for _, debug := range a.set.Terraform.Debugs {
		for _, request := range debug.Deletes {
			a.sent[removal.Key(request.Resource)] = append(a.sent[removal.Key(request.Resource)], request)
		}
	}
}

func (a *Analysis) inDebugLog(correlation string) bool {
	return slices.ContainsFunc(a.set.Terraform.Debugs, func(debug terraform.Debug) bool {
		return slices.Contains(debug.CorrelationIDs, correlation)
	})
}
