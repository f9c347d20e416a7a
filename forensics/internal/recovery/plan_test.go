package recovery

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const (
	group   = "/subscriptions/s1/resourceGroups/rg"
	account = "Microsoft.Storage/storageAccounts/st"
	vault   = "Microsoft.KeyVault/vaults/kv"
	cosmos  = "Microsoft.DocumentDB/databaseAccounts/cos"
	server  = "Microsoft.Sql/servers/sql"
)

var deletedAt = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

type change = func(*result.Deletion)

func lost(path string, changes ...change) result.Deletion {
	id := group
	if path != "" {
		id += "/providers/" + path
	}
	d := result.Deletion{ResourceID: id, ResourceType: resourceid.From(id).Type(), Time: &deletedAt, Outcome: result.OutcomeDeleted, Cause: result.CauseDirect, Via: result.ViaItself}
	for _, apply := range changes {
		apply(&d)
	}
	return d
}

func withParent(d *result.Deletion)  { d.Via = result.ViaParent }
func byTerraform(d *result.Deletion) { d.Cause = result.CauseTerraform }
func recreated(d *result.Deletion)   { d.Recreated = true }
func inState(d *result.Deletion)     { d.InState = new(true) }

func stateOf(path string, values terraform.Values) terraform.Files {
	values["id"] = group + "/providers/" + path
	return terraform.Files{States: []terraform.State{{Resources: []terraform.Resource{{Type: "azurerm_thing", Values: values}}}}}
}

func planWithoutPurge() terraform.Files {
	nest := func(name string, inner *tfjson.Expression) *tfjson.Expression {
		return &tfjson.Expression{ExpressionData: &tfjson.ExpressionData{NestedBlocks: []map[string]*tfjson.Expression{{name: inner}}}}
	}
	off := &tfjson.Expression{ExpressionData: &tfjson.ExpressionData{ConstantValue: false}}
	provider := &tfjson.ProviderConfig{Name: "azurerm", Expressions: map[string]*tfjson.Expression{"features": nest("key_vault", nest("purge_soft_delete_on_destroy", off))}}
	return terraform.Files{Plans: []terraform.Plan{{JSON: &tfjson.Plan{Config: &tfjson.Config{ProviderConfigs: map[string]*tfjson.ProviderConfig{"azurerm": provider}}}}}}
}

func TestProspectsAndDeadlines(t *testing.T) {
	backup := func(values map[string]any) terraform.Files {
		return stateOf(cosmos, terraform.Values{"backup": []any{values}})
	}
	for _, test := range []struct {
		name string
		// The last deletion is the one that is checked.
		deletions []result.Deletion
		files     terraform.Files
		age       time.Duration
		prospect  result.Prospect
		deadline  time.Duration
		says      string
	}{
		{name: "storage has 14 days", deletions: []result.Deletion{lost(account)}, prospect: "conditional", deadline: 14 * day, says: "best effort"},
		{name: "storage on day 15", deletions: []result.Deletion{lost(account)}, age: 15 * day, prospect: "expired", deadline: 14 * day, says: "14 days has passed"},
		{name: "the deadline itself is too late", deletions: []result.Deletion{lost(account)}, age: 14 * day, prospect: "expired", deadline: 14 * day},
		{name: "a reused name forfeits storage", deletions: []result.Deletion{lost(account, recreated)}, prospect: "none", says: "forfeits"},
		{name: "a vault of unknown retention", deletions: []result.Deletion{lost(vault)}, prospect: "recoverable", deadline: 7 * day, says: "shortest"},
		{name: "a vault past its shortest retention", deletions: []result.Deletion{lost(vault)}, age: 8 * day, prospect: "conditional", deadline: 90 * day, says: "longest"},
		{name: "a vault's retention from state", deletions: []result.Deletion{lost(vault)}, files: stateOf(vault, terraform.Values{"soft_delete_retention_days": 30.0}), age: 8 * day, prospect: "recoverable", deadline: 30 * day},
		{name: "Terraform purges by default", deletions: []result.Deletion{lost(vault, byTerraform)}, prospect: "conditional", deadline: 7 * day, says: "purge_soft_delete_on_destroy"},
		{name: "unless the plan turns that off", deletions: []result.Deletion{lost(vault, byTerraform)}, files: planWithoutPurge(), prospect: "recoverable", deadline: 7 * day},
		{name: "or the vault is protected", deletions: []result.Deletion{lost(vault, byTerraform)}, files: stateOf(vault, terraform.Values{"purge_protection_enabled": true}), prospect: "recoverable", deadline: 7 * day},
		{name: "a purged vault", deletions: []result.Deletion{lost(vault, func(d *result.Deletion) { d.Purged = true })}, prospect: "purged"},
		{name: "a vault that exists again", deletions: []result.Deletion{lost(vault, recreated)}, prospect: "unknown", says: "recovered or purged"},
		{name: "Cosmos DB of unknown backup", deletions: []result.Deletion{lost(cosmos)}, prospect: "conditional", deadline: 8 * time.Hour},
		{name: "periodic backup", deletions: []result.Deletion{lost(cosmos)}, files: backup(map[string]any{"type": "Periodic"}), age: 9 * time.Hour, prospect: "expired", deadline: 8 * time.Hour},
		{name: "continuous backup", deletions: []result.Deletion{lost(cosmos)}, files: backup(map[string]any{"type": "Continuous", "tier": "Continuous7Days"}), prospect: "recoverable", deadline: 7 * day},
		{name: "Cognitive Services", deletions: []result.Deletion{lost("Microsoft.CognitiveServices/accounts/ai")}, prospect: "recoverable", deadline: 48 * time.Hour},
		{name: "free App Configuration", deletions: []result.Deletion{lost("Microsoft.AppConfiguration/configurationStores/c")}, files: stateOf("Microsoft.AppConfiguration/configurationStores/c", terraform.Values{"sku": "free"}), prospect: "none"},
		{name: "a container follows its account", deletions: []result.Deletion{lost(account), lost(account+"/blobServices/default/containers/c", withParent)}, prospect: "conditional", deadline: 14 * day, says: "with its parent"},
		{name: "a new account holds no old container", deletions: []result.Deletion{lost(account, recreated), lost(account+"/blobServices/default/containers/c", withParent)}, prospect: "none", says: "without its parent"},
		{name: "a role assignment does not follow its vault", deletions: []result.Deletion{lost(vault), lost(vault+"/providers/Microsoft.Authorization/roleAssignments/r", withParent)}, prospect: "unknown"},
		{name: "a database lasts no longer than its server", deletions: []result.Deletion{lost(server), lost(server+"/databases/db", withParent)}, age: 2 * day, prospect: "conditional", deadline: 7 * day},
		{name: "nor outlives it", deletions: []result.Deletion{lost(server), lost(server+"/databases/db", withParent)}, age: 8 * day, prospect: "expired", deadline: 7 * day},
		{name: "Automation needs its group", deletions: []result.Deletion{lost(""), lost("Microsoft.Automation/automationAccounts/a")}, prospect: "none"},
		{name: "an undated deletion", deletions: []result.Deletion{lost(account, func(d *result.Deletion) { d.Time = nil })}, prospect: "conditional", says: "not known"},
		{name: "an unfinished delete", deletions: []result.Deletion{lost(vault, func(d *result.Deletion) { d.Outcome = result.OutcomeInProgress })}, prospect: "conditional", deadline: 7 * day, says: "had not finished"},
		{name: "an undocumented type", deletions: []result.Deletion{lost("Microsoft.Network/virtualNetworks/v")}, prospect: "unknown"},
	} {
		t.Run(test.name, func(t *testing.T) {
			steps := Plan(test.deletions, test.files, deletedAt.Add(test.age))
			step := steps[slices.IndexFunc(steps, func(s result.Recovery) bool { return s.ResourceID == test.deletions[len(test.deletions)-1].ResourceID })]
			var deadline time.Duration
			if step.Deadline != nil {
				deadline = step.Deadline.Sub(deletedAt)
			}
			if step.Prospect != test.prospect || deadline != test.deadline || !strings.Contains(step.How, test.says) {
				t.Errorf("got %s for %v, %q; want %s for %v, saying %q", step.Prospect, deadline, step.How, test.prospect, test.deadline, test.says)
			}
			if !step.Prospect.Open() && step.Command != "" {
				t.Errorf("offers %q with no way back", step.Command)
			}
		})
	}
}

func TestOrderIsDependencyThenDeadlineThenData(t *testing.T) {
	deletions := []result.Deletion{
		lost(""), lost(vault), lost(cosmos), lost(server), lost(server+"/databases/db", withParent), lost(account),
		lost("Microsoft.Compute/disks/disk"), lost("Microsoft.Cdn/profiles/cdn"),
	}
	want := []string{"rg", "kv", "cos", "sql", "db", "st", "disk", "cdn"}
	deletions = append(deletions, lost("Microsoft.Web/sites/kept", func(d *result.Deletion) { d.Outcome = result.OutcomeFailed }))
	random := rand.New(rand.NewPCG(7, 7))
	for range 20 {
		random.Shuffle(len(deletions), func(i, j int) { deletions[i], deletions[j] = deletions[j], deletions[i] })
		var got []string
		for _, step := range Plan(deletions, terraform.Files{}, deletedAt) {
			got = append(got, resourceid.From(step.ResourceID).Name())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestCommands(t *testing.T) {
	const ai = "Microsoft.CognitiveServices/accounts/ai"
	for _, test := range []struct {
		deletions []result.Deletion
		files     terraform.Files
		want      string
	}{
		{[]result.Deletion{lost(ai)}, stateOf(ai, terraform.Values{"location": "uksouth"}), "az cognitiveservices account recover --name ai --resource-group rg --location uksouth --subscription s1"},
		{[]result.Deletion{lost(""), lost(vault)}, terraform.Files{}, "az group create --name rg --location '<location>' --subscription s1"},
		{[]result.Deletion{lost("")}, terraform.Files{}, ""},
		{[]result.Deletion{lost(vault + "$(x) 'y")}, terraform.Files{}, `az keyvault recover --name 'kv$(x) '"'"'y' --subscription s1`},
		{[]result.Deletion{lost("Microsoft.KeyVault/vaults/@secrets")}, terraform.Files{}, "az keyvault recover --name '<name>' --subscription s1"},
		{[]result.Deletion{lost("Microsoft.KeyVault/vaults/--debug")}, terraform.Files{}, "az keyvault recover --name '<name>' --subscription s1"},
	} {
		if got := Plan(test.deletions, test.files, deletedAt)[0].Command; got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestEveryWayBackFillsItsCommand(t *testing.T) {
	for _, record := range catalog.Types() {
		arguments := fill(record.WayBack.Command, resourceid.From(group+"/providers/"+server+"/databases/db"), "uksouth", &deletedAt)
		if strings.ContainsAny(strings.Join(arguments, " "), "{}") {
			t.Errorf("%s gives %q", record.Name, arguments)
		}
	}
}

func TestWhatAReapplyDoes(t *testing.T) {
	unmanaged := func(d *result.Deletion) { d.InState = new(false) }
	because := func(reason string) change { return func(d *result.Deletion) { d.Reason = reason } }
	for want, deletion := range map[result.Reapply]result.Deletion{
		result.ReapplyEmpty:     lost(account, inState),
		result.ReapplyNameHeld:  lost(vault, inState),
		result.ReapplyRebuilds:  lost("Microsoft.Network/virtualNetworks/v", inState),
		result.ReapplyUnmanaged: lost(account, unmanaged),
		result.ReapplyWithOwner: lost(server+"/databases/db", unmanaged, withParent),
		result.ReapplyRemoved:   lost(account, inState, byTerraform, because("delete_because_no_resource_config")),
		result.ReapplyDone:      lost(account, inState, recreated),
		result.ReapplyUnknown:   lost(account),
	} {
		if got := Plan([]result.Deletion{deletion}, terraform.Files{}, deletedAt)[0].Reapply; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAReapplyDoesNotRebuildWhatWasReplacedUnderAnotherName(t *testing.T) {
	for attribute, want := range map[string]result.Reapply{"name": result.ReapplyRemoved, "location": result.ReapplyEmpty} {
		replaced := lost(account, inState, byTerraform, func(d *result.Deletion) { d.ForcedBy = []string{attribute} })
		if got := Plan([]result.Deletion{replaced}, terraform.Files{}, deletedAt)[0].Reapply; got != want {
			t.Errorf("forced by %s: got %s, want %s", attribute, got, want)
		}
	}
}

// BenchmarkPlan shows the time for each deletion at two sizes, which should be about the same.
func BenchmarkPlan(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		deletions := make([]result.Deletion, size)
		for i := range deletions {
			deletions[i] = lost(fmt.Sprint([]string{account, vault, server, "Microsoft.Network/networkInterfaces/nic"}[i%4], i))
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				Plan(deletions, terraform.Files{}, deletedAt)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/deletion")
		})
	}
}

func TestAManagedGroupIsLeftToItsService(t *testing.T) {
	byOwner, withGroup := func(d *result.Deletion) { d.Via = result.ViaOwner }, func(d *result.Deletion) { d.Via = result.ViaResourceGroup }
	steps := Plan([]result.Deletion{lost("", byOwner), lost(server, withGroup)}, terraform.Files{}, deletedAt)
	if len(steps) != 2 || slices.ContainsFunc(steps, func(step result.Recovery) bool { return step.Command != "" || step.Prospect.Open() }) {
		t.Errorf("%+v", steps)
	}
}
