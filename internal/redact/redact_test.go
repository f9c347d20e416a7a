package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/azforensics/azforensics/forensics/result"
)

const vault = "/subscriptions/5bc8fbbc-bde5-4099-8164-d8399f767c45/resourceGroups/Payroll/providers/Microsoft.KeyVault/vaults/kv-acme"

func sample(prose string) *result.Result {
	return &result.Result{
		Summary: result.Summary{Headline: prose},
		Sources: []result.Source{{Path: `C:\Users\Jo Bloggs\export 1.csv`, SHA256: "abc"}, {Path: "plan.json"}},
		Deletions: []result.Deletion{
			{ResourceID: vault, ResourceType: "Microsoft.KeyVault/vaults", Caller: "Jo Bloggs", ClientIP: "203.0.113.9", Rule: "terraform-destroy", ForcedBy: []string{"os_disk.0.caching"}},
			{ResourceID: "/subscriptions/5BC8FBBC-BDE5-4099-8164-D8399F767C45/resourceGroups/PAYROLL/providers/Microsoft.Network/dnsZones/acme.example"},
			{ResourceID: vault + "/secrets/plan"},
		},
		Deployments: []result.Deployment{{Name: "rollout", Mode: "Complete"}},
	}
}

func TestProse(t *testing.T) {
	const redactedVault = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/group-1/providers/Microsoft.KeyVault/vaults/vault-1"
	for prose, want := range map[string]string{
		"Deleted " + vault + ".":                                                              "Deleted " + redactedVault + ".",
		"KV-ACME, kv-acme and payroll":                                                        "vault-1, vault-1 and group-1",
		"Jo Bloggs ran rollout in Complete mode (terraform-destroy).":                         "caller-1 ran deployment-1 in Complete mode (terraform-destroy).",
		`C:\Users\Jo Bloggs\export 1.csv, plan.json and acme.example`:                         "file-1.csv, plan.json and dnszone-1",
		`module.hr["a.b"].azurerm_key_vault.secrets[2] and module.hr.`:                        `module.label-1["key-1"].azurerm_key_vault.label-2[2] and module.label-1.`,
		"module.data.data.azurerm_key_vault.hr":                                               "module.label-1.data.azurerm_key_vault.label-2",
		"Callers seen: jo@acme.test, sp-release, build7.":                                     "Callers seen: user-1@example.com, name-1, name-2.",
		"The callers are: Acme Bot, janitor and 3 more.":                                      "The callers are: name-1 name-2, name-3 and 3 more.",
		"A suppression expired at 17:22:30, and no longer applies: “the plan is to close it”": "A suppression expired at 17:22:30, and no longer applies: (redacted)",
		`from ["staging"] to ["production"]`:                                                  `from ["key-1"] to ["key-2"]`,
		"It would delete 3 resources: acmelogs, ledger and books.":                            "It would delete 3 resources: name-1, name-2 and name-3.",
		"The update dropped frontend from its subnets.":                                       "The update dropped name-1 from its subnets.",
		`azurerm_managed_disk.data["2"] to ["0"]`:                                             `azurerm_managed_disk.label-1["2"] to ["0"]`,
		"from 203.0.113.9 and 2001:db8::1 at 17:22:30":                                        "from ip-1 and ip-2 at 17:22:30",
		"https://acme.blob.core.windows.net/x?sig=y, or acme.test":                            "https://example.com/url-1, or name-1",
		"az resource list --resource-group finance":                                           "az resource list --resource-group name-1",
		`The plan deletes plan, quillon and parameters('payer')`:                              `The plan deletes secret-1, name-1 and parameters('name-2')`,
		"--dest-name kv-acme-restored --time 2026-03-01T12:00:00Z":                            "--dest-name vault-1-restored --time 2026-03-01T12:00:00Z",
		"os_disk.0.caching; 64 of 68 in 5m0s":                                                 "os_disk.0.caching; 64 of 68 in 5m0s",
	} {
		if got := Result(sample(prose)).Summary.Headline; got != want {
			t.Errorf("%s\ngot  %s\nwant %s", prose, got, want)
		}
	}
}

func TestFieldsKeepTheirShapeAndTheOriginalIsUntouched(t *testing.T) {
	original := sample("")
	redacted := Result(original)
	if diff := cmp.Diff(sample(""), original); diff != "" {
		t.Errorf("the original changed:\n%s", diff)
	}
	text, err := json.Marshal(redacted)
	for _, secret := range []string{"5bc8", "payroll", "acme", "bloggs", "203.0", "rollout", "abc"} {
		if err != nil || strings.Contains(strings.ToLower(string(text)), secret) {
			t.Errorf("%q is still in %s (%v)", secret, text, err)
		}
	}
	group, _, _ := strings.Cut(redacted.Deletions[0].ResourceID, "/providers/")
	if want := group + "/providers/Microsoft.Network/dnsZones/dnszone-1"; redacted.Deletions[1].ResourceID != want {
		t.Errorf("another casing of the same group gives %s, want %s", redacted.Deletions[1].ResourceID, want)
	}
}

func TestAStandInIsNeverSomethingElsesName(t *testing.T) {
	r := sample("kv-acme and vault-1")
	r.Survivors = []result.Survivor{{ResourceID: strings.Replace(vault, "kv-acme", "vault-1", 1)}}
	if got, want := Result(r).Summary.Headline, "vault-2 and vault-3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReasonsAreWithheldWhereverTheyAreQuoted(t *testing.T) {
	const accepted, suppressed = "It was deleted by the plan.", "No data is lost"
	r := sample("Accepted: " + accepted)
	r.Predictions = []result.Prediction{{Accepted: accepted}}
	r.Audit = &result.Audit{Suppressed: []result.Suppressed{{Reason: suppressed}}}
	redacted := Result(r)
	got := []string{redacted.Summary.Headline, redacted.Predictions[0].Accepted, redacted.Audit.Suppressed[0].Reason, r.Audit.Suppressed[0].Reason}
	if diff := cmp.Diff([]string{"Accepted: (redacted).", withheld, withheld, suppressed}, got); diff != "" {
		t.Error(diff)
	}
}
