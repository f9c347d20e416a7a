package audit

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/result"
)

const ruleTemplateSweep = "template-sweep"

// templateSweep: a Complete-mode deployment, a rollback or a stack deleted what its template
// left out, or is the suspect. No plan shows that, so it is never routine.
func (a *audit) templateSweep(o *origin, deletions []*deletion) []*deletion {
	if o.Run == nil && o.Cause != result.CauseCompleteMode && o.Cause != result.CauseStack {
		return deletions
	}
	a.report(ruleTemplateSweep, o, deletions, func(finding *result.Finding, part *origin) {
		finding.Severity = result.SeverityHigh
		if slices.ContainsFunc(part.Members, losesData) {
			finding.Severity = result.SeverityCritical
		}
		finding.Remedy = "Keep it from running again, and save its record with azforensics collect before the next run replaces it. " + remedyRecover
	})
	return nil
}
