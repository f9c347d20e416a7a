package recovery

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
)

const day = 24 * time.Hour

// settingsByID finds what Terraform last recorded of each resource, by id key.
// A plan is preferred to a state, which may have been saved after the rebuild.
func settingsByID(files terraform.Files) map[string]terraform.Values {
	settings := map[string]terraform.Values{}
	add := func(resource terraform.Resource) {
		if id, effect := resource.Target(); effect == terraform.Deletes && len(resource.Values) > 1 && settings[id.Key()] == nil {
			settings[id.Key()] = resource.Values
		}
	}
	for _, plan := range files.Plans {
		for _, change := range slices.Concat(plan.Drift, plan.Changes) {
			if plan.JSON != nil {
				add(change.Old())
			}
		}
	}
	for _, state := range files.States {
		for _, resource := range state.Resources {
			add(resource)
		}
	}
	return settings
}

// setting finds the block that holds an attribute written "name" or "block.name".
func setting(settings terraform.Values, attribute string) (terraform.Values, string) {
	if block, name, isNested := strings.Cut(attribute, "."); isNested {
		return settings.Block(block), name
	}
	return settings, attribute
}

// days reads a count of days, or 0.
func days(settings terraform.Values, name string) time.Duration {
	count, _ := settings[name].(float64)
	if number, ok := settings[name].(json.Number); ok {
		count, _ = number.Float64()
	}
	if count < 1 || count > 365 {
		return 0
	}
	return time.Duration(count) * day
}

// narrow fits a way back to the settings that Terraform recorded, which may be nil.
func narrow(way catalog.WayBack, settings terraform.Values) catalog.WayBack {
	for _, variant := range way.Variants {
		if block, name := setting(settings, variant.Attribute); strings.EqualFold(block.Text(name), variant.Value) {
			return variant.WayBack
		}
	}
	if window := days(setting(settings, way.RetentionDays)); window > 0 {
		way.Shortest, way.Longest = window, 0
	}
	return way
}

// mayPurge reports whether the provider could have purged on destroy: no plan shows the feature off.
func mayPurge(plans []terraform.Plan, purge catalog.Feature) bool {
	off := purge.IsZero()
	for i := range plans {
		on, known := plans[i].Enabled(purge)
		if known && on {
			return true
		}
		off = off || known
	}
	return !off
}
