package redact

import (
	"regexp"
	"slices"

	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const withheld = "(redacted)"

// harmlessValue is a switch, a small number, an empty value or the tool's own words for none.
var harmlessValue = regexp.MustCompile(`^(?:true|false|null|-?\d{1,5}|""|"\*"|\[\]|\{\}|\([a-z ]+\))$`)

// withoutDriftValues returns a copy of r without the attribute values and foreign ids of its drift.
// They can be any text at all, so no rule could pick the names out of them.
func withoutDriftValues(r *result.Result) *result.Result {
	copied := *r
	copied.Drift, copied.Findings = slices.Clone(r.Drift), slices.Clone(r.Findings)
	foreign := map[string]bool{}
	for i := range copied.Drift {
		entry := &copied.Drift[i]
		if entry.ResourceID != "" && resourceid.From(entry.ResourceID).IsZero() {
			foreign[entry.ResourceID], entry.ResourceID = true, withheld
		}
		entry.Attributes = slices.Clone(entry.Attributes)
		for j := range entry.Attributes {
			attribute := &entry.Attributes[j]
			for _, value := range []*string{&attribute.Code, &attribute.State, &attribute.Cloud} {
				if !harmlessValue.MatchString(*value) {
					*value = withheld
				}
			}
		}
	}
	for i := range copied.Findings {
		if foreign[copied.Findings[i].ResourceID] {
			copied.Findings[i].ResourceID = withheld
		}
	}
	return &copied
}
