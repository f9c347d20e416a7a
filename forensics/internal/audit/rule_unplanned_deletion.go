package audit

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleUnplannedDeletion = "unplanned-deletion"

// unplannedDeletion: no plan accounts for it. Each sitting that took something weighty is
// a finding, and all of one caller's lesser deletes are one, so that they bury nothing.
func (a *audit) unplannedDeletion(o *origin, deletions []*deletion) []*deletion {
	isApplication := o.Cause == result.CauseDirect && !identity.IsPerson(a.analysis.Callers.Name(o.Actor))
	var lesser []*deletion
	if isApplication {
		deletions, lesser = withTheirChains(deletions, a.isWeighty)
	}
	judge := func(finding *result.Finding, part *origin) {
		finding.Remedy = remedyRecover
		isWeighty := slices.ContainsFunc(part.Members, a.isWeighty)
		switch {
		case part.Deleted+part.InProgress == 0:
			finding.Severity, finding.Remedy = result.SeverityLow, "Nothing was lost. Find out whether it will be tried again."
		case slices.ContainsFunc(part.Members, func(d *deletion) bool { return losesData(d) || d.Resource.IsGroup() }):
			finding.Severity = result.SeverityHigh
		case isApplication && !isWeighty && len(a.appliesOf(o.Actor)) == 0:
			if finding.Severity = result.SeverityLow; a.identityOf(o.Actor) == nil {
				finding.Remedy = "If this caller is a pipeline or an Azure service, list it under identities in the config file."
			} else {
				finding.Message += " The caller is a known identity, but it deleted much else at about that time."
			}
		default:
			finding.Severity = result.SeverityMedium
		}
	}
	for _, spell := range sittings(o, deletions) {
		if slices.ContainsFunc(spell, a.isWeighty) {
			a.report(ruleUnplannedDeletion, o, spell, judge)
		} else {
			lesser = append(lesser, spell...)
		}
	}
	a.report(ruleUnplannedDeletion, o, lesser, judge)
	return nil
}
