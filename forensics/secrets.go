package forensics

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/result"
)

const hiddenSecret = "(sensitive)"

// hideSecrets is the last line of defence: analyses copy no attribute values, but
// a template can build a name from one. A sensitive value that is part of an id
// that exists is no secret, and a report without it would be unreadable.
func hideSecrets(r *result.Result, set *evidence.Set) {
	secrets := slices.Clone(set.Terraform.Secrets)
	if len(secrets) == 0 {
		return
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	secrets = slices.Compact(secrets)

	// Looking up each position by its first bytes keeps this linear in the report's size.
	lead := len(secrets[len(secrets)-1])
	byLead := map[string][]string{}
	var isFirstByte [256]bool
	for _, secret := range secrets {
		byLead[secret[:lead]] = append(byLead[secret[:lead]], secret)
		isFirstByte[secret[0]] = true
	}
	names := sync.OnceValue(func() string { return publicNames(set) })
	isPublic := map[string]bool{}
	r.RewriteText(func(text string) string {
		for i := 0; i+lead <= len(text); i++ {
			if !isFirstByte[text[i]] {
				continue
			}
			for _, secret := range byLead[text[i:i+lead]] {
				if !strings.HasPrefix(text[i:], secret) {
					continue
				}
				if _, judged := isPublic[secret]; !judged {
					isPublic[secret] = strings.Contains(names(), strings.ToLower(secret))
				}
				if !isPublic[secret] {
					text = text[:i] + hiddenSecret + text[i+len(secret):]
					i += len(hiddenSecret) - 1
					break
				}
			}
		}
		return text
	})
}

// publicNames joins the ids, callers and addresses that the evidence shows in the clear.
func publicNames(set *evidence.Set) string {
	names := []string{"complete incremental deployment template terraform succeeded resource unknown default"}
	for _, event := range set.Log.Events {
		names = append(names, event.Resource.Key(), event.Caller, event.AppID)
	}
	for _, inventory := range set.ARM.Inventories {
		for _, resource := range inventory.Resources {
			names = append(names, resource.ID.Key())
		}
	}
	for _, state := range set.Terraform.States {
		for _, resource := range state.Resources {
			id, _ := resource.Target()
			names = append(names, id.Key(), resource.Address)
		}
	}
	for _, plan := range set.Terraform.Plans {
		for _, change := range slices.Concat(plan.Changes, plan.Drift) {
			id, _ := change.Old().Target()
			names = append(names, id.Key(), change.Address)
		}
	}
	return strings.ToLower(strings.Join(names, "\n"))
}
