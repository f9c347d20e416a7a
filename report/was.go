package report

import (
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// wasLines says what a resource was, naming at most so many roles and records.
func wasLines(was *result.Was, most int) []string {
	if was == nil {
		return nil
	}
	var facts, roles, records []string
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, label+value)
		}
	}
	add("address ", was.IPAddress)
	add("principal ", was.PrincipalID)
	add("", was.Location)
	add("zone ", strings.Join(was.Zones, ", "))
	add("", was.SKU)
	add("", was.Size)
	for _, setting := range was.Settings {
		add(setting.Key+" ", setting.Value)
	}
	for _, tag := range was.Tags {
		add("tag "+tag.Key+"=", tag.Value)
	}
	for _, role := range was.Roles {
		if role.PrincipalID == was.PrincipalID {
			roles = append(roles, "held "+role.Role+" on "+shortName(role.Scope))
		} else {
			roles = append(roles, role.PrincipalID+" held "+role.Role+" on "+shortName(role.Scope))
		}
	}
	for _, record := range was.Records {
		records = append(records, "DNS record "+strings.TrimPrefix(record.Host+"."+record.Zone, "@.")+" "+record.Kind+" "+strings.Join(record.Values, ", "))
	}
	var summary []string
	// A location alone is in the commands that need it.
	if len(facts) > 0 && !slices.Equal(facts, []string{was.Location}) {
		summary = []string{strings.Join(facts, "; ")}
	}
	return slices.Concat(summary, atMost(roles, most, "role"), atMost(records, most, "record"))
}

func atMost(lines []string, most int, noun string) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most], "and "+count(len(lines)-most, "more "+noun)+", which the script lists")
}

// was adds what each of the first few resources was.
func (i *item) was(steps []*result.Recovery, most int) {
	for _, step := range steps[:min(len(steps), most)] {
		for n, text := range wasLines(step.Was, most) {
			if n == 0 {
				i.details = append(i.details, line{mono(shortName(step.ResourceID)), faint(" was:"), plain(" " + text)})
			} else {
				i.detail("", text)
			}
		}
	}
}
