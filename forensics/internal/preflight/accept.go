package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// accept marks the outcomes that the allow-list covers. An entry also covers the
// resource's children, unless they hold data: those need their own.
func (a *analysis) accept() {
	if len(a.options.Allowed) == 0 {
		return
	}
	keyOf := func(resource string, cause result.Cause) string {
		if id := resourceid.From(resource); !id.IsZero() {
			resource = id.Key()
		}
		return string(cause) + " " + resource
	}
	reasons, used := map[string]string{}, map[string]bool{}
	for _, entry := range a.options.Allowed {
		reasons[keyOf(entry.Resource, entry.Cause)] = entry.Reason
	}
	var reasonFor func(o *outcome) string
	reasonFor = func(o *outcome) string {
		for _, key := range []string{keyOf(o.label(), o.Cause), keyOf(o.TerraformAddress, o.Cause)} {
			if reasons[key] != "" {
				used[key] = true
				return reasons[key]
			}
		}
		if o.with != nil && o.Via == result.ViaParent && !o.HoldsData && !o.with.Planned {
			return reasonFor(o.with)
		}
		return ""
	}
	for _, t := range a.threats {
		for _, o := range t.outcomes {
			if o.Fate != result.FateKeep {
				o.Accepted = reasonFor(o)
			}
		}
	}
	// A loss that is accepted for one cause must not hide the same loss to another.
	for _, t := range a.threats {
		for _, o := range t.outcomes {
			if shown := a.outcomes[o.slot]; shown != nil && shown.Accepted != "" && o.Accepted == "" && o.Fate != result.FateKeep {
				a.outcomes[o.slot] = o
			}
		}
	}
	for _, entry := range a.options.Allowed {
		if !used[keyOf(entry.Resource, entry.Cause)] {
			a.note(fmt.Sprintf("The allow-list's entry for %s (%s) matches nothing%s.", entry.Resource, entry.Cause, a.nearMiss(entry.Resource)))
		}
	}
}

// nearMiss says what an entry that matched nothing probably meant.
func (a *analysis) nearMiss(resource string) string {
	for _, t := range a.threats {
		for _, o := range t.outcomes {
			if o.Fate != result.FateKeep && o.Accepted == "" && slices.ContainsFunc([]string{o.label(), o.TerraformAddress, o.Name}, func(name string) bool { return strings.EqualFold(name, resource) }) {
				return fmt.Sprintf(". To accept that loss, give the resource as %s and the cause as %s", cmp.Or(o.TerraformAddress, o.label()), o.Cause)
			}
		}
	}
	return ", and can be removed"
}

const storageAccountType = "Microsoft.Storage/storageAccounts"

// stateAccounts are those named by the caller, the backend and remote-state data sources.
func (a *analysis) stateAccounts() []string {
	accounts := slices.Concat(a.options.StateAccounts, a.options.Sources.StateAccounts)
	for _, p := range a.plans {
		for _, data := range p.Data {
			config := data.Values.Block("config")
			if name := config.Text("storage_account_name"); data.Type == "terraform_remote_state" && name != "" {
				accounts = append(accounts, name)
			}
		}
	}
	return accounts
}

// stateLosses is the loudest finding, and is raised even when the plan shows the destroy.
func (a *analysis) stateLosses() []result.Finding {
	accounts := a.stateAccounts()
	var findings []result.Finding
	reported := map[*estate.Resource]bool{}
	losesAccount, holdsState := false, false
	for _, t := range a.threats {
		for _, o := range t.outcomes {
			if o.resource == nil || !o.resource.Is(storageAccountType) {
				continue
			}
			o.HoldsState = slices.ContainsFunc(accounts, func(account string) bool {
				return strings.EqualFold(account, o.Name) || resourceid.From(account).Equal(o.resource.ID)
			})
			if o.Fate == result.FateDelete && !o.Planned && len(accounts) == 0 {
				a.note("A plan does not name the storage account that holds its state. Name it with --state-account, and its loss is reported first.")
			}
			losesAccount, holdsState = losesAccount || o.Fate == result.FateDelete, holdsState || o.HoldsState
			if !o.HoldsState || o.Fate != result.FateDelete || o.Accepted != "" || reported[o.resource] {
				continue
			}
			reported[o.resource] = true
			findings = append(findings, result.Finding{
				Rule: RuleStateStorage, Severity: result.SeverityCritical, ResourceID: *o.ResourceID, TerraformAddress: t.address,
				Message:   fmt.Sprintf("The storage account %s holds Terraform state, and would be deleted (%s). Terraform would lose track of everything that it manages.", o.Name, o.Explanation),
				Resources: []string{*o.ResourceID}, Evidence: t.evidence,
				Remedy: "Do not apply. Keep state in a resource group of its own, under a CanNotDelete lock.",
			})
		}
	}
	if losesAccount && !holdsState && len(accounts) > 0 {
		a.note("None of the storage accounts at stake has the name given for the state's, so check it: " + phrase.Some(accounts, mostNamed) + ".")
	}
	return findings
}
