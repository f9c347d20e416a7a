package redact

import (
	"reflect"
	"slices"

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

// withhold copies a value with all of its text withheld.
func withhold[T any](value T) T {
	hidden, _ := rewrite(reflect.ValueOf(value), "", func(string, string) string { return withheld }).Interface().(T)
	return hidden
}
