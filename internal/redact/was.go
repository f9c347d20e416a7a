package redact

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/result"
)

// withoutWasValues returns a copy of r without the tags, settings and DNS records of what was lost.
// They can be any text at all. Addresses, principals and roles get stand-ins like other names.
func withoutWasValues(r *result.Result) *result.Result {
	copied := *r
	copied.Recovery = slices.Clone(r.Recovery)
	for i, step := range copied.Recovery {
		if step.Was == nil {
			continue
		}
		was := *step.Was
		was.Tags, was.Settings, was.Records = slices.Clone(was.Tags), slices.Clone(was.Settings), slices.Clone(was.Records)
		for j := range was.Tags {
			was.Tags[j] = result.Setting{Key: withheld, Value: withheld}
		}
		for j, setting := range was.Settings {
			if !harmlessValue.MatchString(setting.Value) {
				was.Settings[j].Value = withheld
			}
		}
		for j := range was.Records {
			was.Records[j].Values = []string{withheld}
		}
		copied.Recovery[i].Was = &was
	}
	return &copied
}
