package report

import (
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// terminalRows is the most entries of one list that the text format prints.
const terminalRows = 100

// incidentDocument is for the person on call: one screen to act on, and then the detail.
func incidentDocument(r *result.Result) *document {
	d := &document{}
	d.answer(r)
	d.add(overviewFacts(r))
	d.cautions(r)
	d.deadlines(r)
	d.notes(r)
	// A finding for each cause would only repeat the first screen.
	d.findings(slices.DeleteFunc(slices.Clone(r.Findings), func(f result.Finding) bool { return strings.HasSuffix(f.Rule, "-deletion") }))
	d.gaps(r.Gaps)
	if len(r.Scope.Resources) > 0 {
		d.accounts(r)
	} else {
		d.recovery(r)
		d.deletionsInBrief(r)
	}
	d.survivors(r, terminalRows)
	d.deployments(r)
	d.sources(r)
	return d
}
