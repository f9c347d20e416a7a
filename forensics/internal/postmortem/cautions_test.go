package postmortem

import (
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const (
	group      = "/subscriptions/s1/resourceGroups/rg"
	deployment = group + "/providers/Microsoft.Resources/deployments/app"
	network    = group + "/providers/Microsoft.Network/virtualNetworks/vnet"
	address    = "module.a.azurerm_resource_group_template_deployment.app"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestCautionsApplyOnlyWhereTheEvidenceSays(t *testing.T) {
	storage := func(name string, prospect result.Prospect, reapply result.Reapply) result.Result {
		return result.Result{Recovery: []result.Recovery{{ResourceID: group + "/providers/" + storageType + "/" + name, ResourceType: storageType, Prospect: prospect, Reapply: reapply}}}
	}
	swept := func(run result.Deployment) result.Result {
		run.ID, run.Name = deployment, "app"
		return result.Result{Deployments: []result.Deployment{run}, Deletions: []result.Deletion{{ResourceID: network, Cause: result.CauseCompleteMode, DeploymentID: deployment}}}
	}
	direct := func(after time.Duration) result.Result {
		return result.Result{
			Deployments: []result.Deployment{{ID: deployment, Name: "app", Mode: "unknown", Caller: "sp", Start: &noon, End: new(noon.Add(time.Minute))}},
			Deletions:   []result.Deletion{{ResourceID: network, Cause: result.CauseDirect, Via: result.ViaItself, Caller: "sp", Time: new(noon.Add(after))}},
		}
	}
	record := func(mode arm.Mode) evidence.Set {
		return evidence.Set{ARM: arm.Records{Deployments: []arm.Deployment{{ID: resourceid.From(deployment), Mode: mode, Place: result.Citation{File: "record.json"}}}}}
	}
	applied := func(mode string) evidence.Set {
		return evidence.Set{Terraform: terraform.Files{
			Applies: []terraform.Apply{{Steps: []terraform.Step{{Address: address, Type: terraform.GroupDeploymentType, Action: tfjson.ActionCreate}}}},
			Plans:   []terraform.Plan{{Changes: []terraform.Change{{Address: address, After: terraform.Values{"deployment_mode": mode}}}}},
		}}
	}
	partial := result.Result{Gaps: []result.Gap{{Code: "no-log"}}}
	for _, test := range []struct {
		name string
		r    result.Result
		set  evidence.Set
		// want holds a phrase from each caution, in order.
		want []string
	}{
		{name: "nothing lost"},
		{name: "storage that can come back", r: storage("st", result.ProspectConditional, result.ReapplyEmpty), want: []string{"before restoring st:"}},
		{name: "storage that no re-apply would make", r: storage("st", result.ProspectConditional, result.ReapplyRemoved), want: []string{"Do not re-create st "}},
		{name: "storage past its deadline", r: storage("st", result.ProspectExpired, result.ReapplyEmpty)},
		{name: "a backend by its name", r: storage("sttfstate", result.ProspectExpired, result.ReapplyUnknown), want: []string{"name of sttfstate"}},
		{name: "a backend by being unmanaged", r: storage("st", result.ProspectExpired, result.ReapplyUnmanaged), want: []string{"did not manage st"}},
		{name: "a proved template", r: swept(result.Deployment{Mode: "Complete", TerraformAddress: address}), set: record(arm.Complete), want: []string{address + " while its mode is Complete", "keeping record.json"}},
		{name: "a template outside Terraform", r: swept(result.Deployment{Mode: "Complete"}), want: []string{"run deployment app again in Complete", "before saving"}},
		{name: "a template already fixed", r: swept(result.Deployment{Mode: "unknown", RecordOverwritten: true}), set: record(arm.Incremental)},
		{name: "a rollback", r: swept(result.Deployment{Mode: "Complete", Kind: "rollback"}), want: []string{"rollback on error"}},
		{name: "a suspect in the apply log", r: partial, set: applied(""), want: []string{address + " until its mode is known", "before saving"}},
		{name: "a template that the plan clears", r: partial, set: applied("Incremental")},
		{name: "a template that a whole log clears", set: applied("")},
		{name: "a Complete template that deleted nothing yet", set: applied("Complete"), want: []string{"while its mode is Complete"}},
		{name: "a delete during a run of unknown mode", r: direct(time.Second), want: []string{"until its mode is known", "before saving"}},
		{name: "a delete long after it", r: direct(time.Hour)},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := Cautions(&test.r, &test.set)
			if len(got) != len(test.want) {
				t.Fatalf("got %q, want %q", got, test.want)
			}
			for i, phrase := range test.want {
				if !strings.Contains(got[i].Message, phrase) {
					t.Errorf("%q does not say %q", got[i].Message, phrase)
				}
			}
		})
	}
}
