package recovery

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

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

func (p *policy) fixWindow(window time.Duration) {
	if window > 0 {
		p.shortest, p.longest = window, 0
	}
}

func retainedAsSet(p *policy, settings terraform.Values) {
	p.fixWindow(days(settings, "soft_delete_retention_days"))
	if settings.Flag("purge_protection_enabled") {
		p.purgedBy = feature{}
	}
}

func backedUpAsSet(p *policy, settings terraform.Values) {
	p.fixWindow(days(settings.Block("short_term_retention_policy"), "retention_days"))
}

func appConfigurationTier(p *policy, settings terraform.Values) {
	retainedAsSet(p, settings)
	if strings.EqualFold(settings.Text("sku"), "free") {
		*p = policy{prospect: result.ProspectNone, how: "The Free tier has no soft delete.", source: p.source}
	}
}

func cosmosBackup(p *policy, settings terraform.Values) {
	switch backup := settings.Block("backup"); backup.Text("type") {
	case "Periodic":
		p.fixWindow(8 * time.Hour)
		p.how, p.command = "It had periodic backup: open a support request within 8 hours, and ask for a restore.", ""
	case "Continuous":
		p.fixWindow(30 * day)
		if backup.Text("tier") == "Continuous7Days" {
			p.fixWindow(7 * day)
		}
		p.prospect, p.how = result.ProspectRecoverable, "It had continuous backup: restore it to a moment before the delete."
		p.source = learn + "azure/cosmos-db/restore-account-continuous-backup"
	}
}

// mayPurge reports whether the provider could have purged on destroy: no plan shows the feature off.
func mayPurge(plans []terraform.Plan, f feature) bool {
	if f == (feature{}) {
		return false
	}
	off := false
	for i := range plans {
		on, known := plans[i].Feature(f.block, f.name, true)
		if known && on {
			return true
		}
		off = off || known
	}
	return !off
}
