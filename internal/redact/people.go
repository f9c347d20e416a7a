package redact

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// withoutPeoplesText returns a copy of r without what people wrote or named outside
// Azure: their notes, and the repositories, branches and commits of their pipelines.
func withoutPeoplesText(r *result.Result) *result.Result {
	copied := *r
	copied.Annotations = withhold(r.Annotations)
	copied.Pipelines = slices.Clone(r.Pipelines)
	for i, run := range r.Pipelines {
		hidden := withhold(run)
		hidden.Evidence = run.Evidence
		// The account keeps its stand-in, which shows whether it is among the lost.
		for j, backend := range run.Backends {
			hidden.Backends[j].Kind, hidden.Backends[j].StorageAccount = backend.Kind, backend.StorageAccount
		}
		copied.Pipelines[i] = hidden
	}
	copied.Timeline = slices.Clone(r.Timeline)
	for i, moment := range r.Timeline {
		if moment.Lane == "people" {
			copied.Timeline[i].Text = withheld
		}
	}
	return &copied
}

// withoutAllowEntries drops the lines for an allow-list, which would accept nothing once their names are changed.
func withoutAllowEntries(r *result.Result) *result.Result {
	copied := *r
	copied.Findings, copied.Gaps = slices.Clone(r.Findings), slices.Clone(r.Gaps)
	for i := range copied.Findings {
		copied.Findings[i].AllowEntries = nil
	}
	for i := range copied.Gaps {
		copied.Gaps[i].AllowEntry = ""
	}
	return &copied
}

// withoutReasons returns a copy of r without the reasons of its allow-list and suppressions, and those reasons, longest first.
func withoutReasons(r *result.Result) (*result.Result, []string) {
	copied := *r
	var reasons []string
	take := func(reason *string) {
		if *reason != "" {
			reasons, *reason = append(reasons, strings.TrimRight(*reason, ". ")), withheld
		}
	}
	copied.Predictions = slices.Clone(r.Predictions)
	for i := range copied.Predictions {
		take(&copied.Predictions[i].Accepted)
	}
	if r.Audit != nil {
		copied.Audit = new(*r.Audit)
		copied.Audit.Suppressed = slices.Clone(r.Audit.Suppressed)
		for i := range copied.Audit.Suppressed {
			take(&copied.Audit.Suppressed[i].Reason)
		}
	}
	slices.SortFunc(reasons, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return &copied, slices.Compact(reasons)
}

// withhold copies a value with all of its text withheld.
func withhold[T any](value T) T {
	hidden, _ := rewrite(reflect.ValueOf(value), "", func(string, string) string { return withheld }).Interface().(T)
	return hidden
}
