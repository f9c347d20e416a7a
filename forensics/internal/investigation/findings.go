package investigation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/result"
)

var originRules = map[result.Cause]string{
	result.CauseCompleteMode: "complete-mode-deletion",
	result.CauseStack:        "stack-deletion",
	result.CauseTerraform:    "unplanned-terraform-deletion",
	result.CauseDirect:       "direct-deletion",
	result.CauseUnknown:      "unexplained-deletion",
}

// massDeletion is the size from which one origin's deletions are critical whatever they held.
const massDeletion = 20

// listFindings makes one finding of each origin that no plan showed. Planned destroys are none.
func (v *Investigation) listFindings() {
	for _, origin := range v.Origins {
		if origin.Unplanned > 0 {
			v.Result.Findings = append(v.Result.Findings, v.originFinding(origin))
		}
	}
	v.findReplacedData()
	for _, apply := range v.Analysis.Applies {
		if v.applyInWindow(apply) {
			v.findOtherEnvironment(apply)
		}
	}
	slices.SortStableFunc(v.Result.Findings, func(a, b result.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
}

func (v *Investigation) originFinding(origin *Origin) result.Finding {
	first := origin.Members[0].Root()
	finding := result.Finding{
		Rule: originRules[origin.Cause], Severity: result.SeverityLow, Message: v.Sentence(origin),
		ResourceID: cmp.Or(origin.DeploymentID, first.Resource.String()), TerraformAddress: origin.TriggeredBy,
		Evidence: slices.Clone(v.Result.Deletions[origin.Deletions[0]].Evidence),
	}
	lostData := false
	for _, d := range origin.Members {
		finding.Resources = append(finding.Resources, d.Resource.String())
		lostData = lostData || d.Outcome != result.OutcomeFailed && catalog.HoldsData(d.Type)
	}
	isSweep := origin.Cause != result.CauseDirect
	switch {
	case origin.Deleted >= massDeletion || isSweep && lostData:
		finding.Severity = result.SeverityCritical
	case isSweep || lostData:
		finding.Severity = result.SeverityHigh
	case origin.Deleted+origin.InProgress > 0:
		finding.Severity = result.SeverityMedium
	}
	return finding
}

// findReplacedData: after a replacement the same id exists again, which hides that its data is gone.
func (v *Investigation) findReplacedData() {
	finding := result.Finding{Rule: "replaced-data", Severity: result.SeverityHigh}
	var names []string
	for _, d := range v.Deletions {
		if d.Destroy != nil && d.Destroy.Replaced && d.Via == result.ViaItself && d.Outcome == result.OutcomeDeleted && catalog.HoldsData(d.Type) {
			finding.ResourceID, finding.TerraformAddress = cmp.Or(finding.ResourceID, d.Resource.String()), cmp.Or(finding.TerraformAddress, d.Address)
			finding.Resources, names = append(finding.Resources, d.Resource.String()), append(names, d.Resource.Name())
			finding.Evidence = append(finding.Evidence, d.Evidence[0])
		}
	}
	if len(names) > 0 {
		finding.Message = fmt.Sprintf("Terraform replaced %s that held data, as planned: %s. What has the same name now is new and empty.",
			phrase.Count(len(names), "resource"), phrase.Some(names, 5))
		v.Result.Findings = append(v.Result.Findings, finding)
	}
}

// findOtherEnvironment: destroys in one group paired with creates in another are what
// a run against the wrong state looks like, and so does renaming a group.
func (v *Investigation) findOtherEnvironment(apply *attribution.Apply) {
	moves := map[[2]string][]string{}
	for _, destroy := range apply.Destroys {
		if change := destroy.Change; change != nil && change.Creates() && destroy.Deletion != nil && v.scope.holdsDeletion(destroy.Deletion) {
			from, to := change.Before.Text("resource_group_name"), change.After.Text("resource_group_name")
			if from != "" && to != "" && from != to {
				moves[[2]string{from, to}] = append(moves[[2]string{from, to}], destroy.Deletion.Resource.String())
			}
		}
	}
	for _, pair := range slices.SortedFunc(maps.Keys(moves), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		v.Result.Findings = append(v.Result.Findings, result.Finding{
			Rule: "rebuilt-in-another-group", Severity: result.SeverityHigh, ResourceID: moves[pair][0], Resources: moves[pair],
			Message: fmt.Sprintf("Terraform set out to destroy %s in %s and create them anew in %s. That is no move: nothing in them is carried over.",
				phrase.Count(len(moves[pair]), "resource"), pair[0], pair[1]),
			Remedy:   "Check that this run used the state of its own environment, and that the group's name was meant to change.",
			Evidence: []result.Citation{{File: apply.Plan.File, Shows: "the plan changes resource_group_name"}},
		})
	}
}
