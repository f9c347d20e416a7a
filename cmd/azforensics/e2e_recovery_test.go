package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/resourceid"
)

// recover restores the vault and the disk, and follows the Terraform output to a clean plan.
func (p *pipeline) recover(released string) {
	investigate := []string{"investigate", "--subscription", shopSubscription, "--at", released, "plan.json", "apply.jsonl"}
	progress := func(output ...string) map[string]string {
		statuses := map[string]string{}
		for _, step := range p.live(exitClean, slices.Concat(investigate, output)...).Recovery {
			if step.HoldsData {
				statuses[resourceid.From(step.ResourceID).Name()] = string(step.Status)
			}
		}
		return statuses
	}
	p.terraformEnv = append(p.terraformEnv, "TF_VAR_released=true")
	// Any apply after the loss drops what is gone from the state, so that only an import brings it back there.
	p.terraform("refresh.log", "apply", "-refresh-only", "-auto-approve")
	p.wantSame("before the restore", map[string]string{"kv-shop": "restorable", "disk-orders": "missing", "sthandmade": "restorable"}, progress())

	p.server.Restore(shopGroup + "/providers/Microsoft.KeyVault/vaults/kv-shop")
	p.server.Restore(shopGroup + "/providers/Microsoft.Compute/disks/disk-orders")
	p.wantSame("after the restore", map[string]string{"kv-shop": "back", "disk-orders": "back", "sthandmade": "restorable"}, progress("--output", "recover.tf"))
	p.terraform("fmt.log", "fmt", "-check", "recover.tf")
	output := readFile(p.t, filepath.Join(p.dir, "recover.tf"))

	// The storage account is given up on, and so its block goes, as the output says.
	p.write("recover.tf", regexp.MustCompile(`import \{\n.*sthandmade\n.*\n\}\n`).ReplaceAllString(output, ""))
	p.followEdits(output, "azurerm_resource_group_template_deployment")
	p.wantSame("without the guard", map[string]string{"azurerm_key_vault.main": "import no-op", "azurerm_managed_disk.orders": "import delete create"}, p.planImports())
	p.run(exitFindings, nil, "azforensics", "preflight", "recovery-plan.json", "--protect", "data")

	p.followEdits(output, "azurerm_managed_disk")
	p.wantSame("with the guard", map[string]string{"azurerm_key_vault.main": "import no-op", "azurerm_managed_disk.orders": "import no-op"}, p.planImports())
	p.run(exitClean, nil, "azforensics", "preflight", "recovery-plan.json", "--protect", "data")
	before := len(p.server.Requests())
	p.terraform("recovery.log", "apply", "tfplan")
	p.terraform("last-plan.txt", "plan", "-detailed-exitcode")
	for _, request := range p.server.Requests()[before:] {
		if request.Method == "DELETE" {
			p.t.Errorf("the recovery deleted %s", request.Path)
		}
	}
	var left []string
	for _, step := range p.live(exitClean, investigate...).Recovery {
		if step.Status != "back" {
			left = append(left, resourceid.From(step.ResourceID).Name())
		}
	}
	if !slices.Equal(left, []string{"sthandmade", "pip-retired"}) {
		p.t.Errorf("not back at the end: %v", left)
	}
}

// planImports plans, and gives the actions on each resource that is imported.
func (p *pipeline) planImports() map[string]string {
	p.planRelease("recovery-plan.json")
	actions := map[string]string{}
	for _, change := range gjson.Get(readFile(p.t, filepath.Join(p.dir, "recovery-plan.json")), "resource_changes").Array() {
		if change.Get("change.importing").Exists() {
			words := []string{"import"}
			for _, action := range change.Get("change.actions").Array() {
				words = append(words, action.String())
			}
			actions[change.Get("address").String()] = strings.Join(words, " ")
		}
	}
	return actions
}

// followEdits copies into the configuration what the output's comments show for the block of one type.
func (p *pipeline) followEdits(output, resourceType string) {
	p.t.Helper()
	parse := func(text string) *hclwrite.File {
		file, problems := hclwrite.ParseConfig([]byte(text), "", hcl.InitialPos)
		if problems.HasErrors() || len(file.Body().Blocks()) == 0 {
			p.t.Fatalf("no block of %s to follow: %v\n%s", resourceType, problems, output)
		}
		return file
	}
	shown := regexp.MustCompile(`(?ms)^#   resource "` + resourceType + `".*?^#   \}\n`).FindString(output)
	edit := parse(regexp.MustCompile(`(?m)^#`).ReplaceAllString(shown, "")).Body().Blocks()[0]
	configuration := parse(readFile(p.t, filepath.Join(p.dir, "main.tf")))
	own := configuration.Body().FirstMatchingBlock("resource", edit.Labels()).Body()
	for name, attribute := range edit.Body().Attributes() {
		own.SetAttributeRaw(name, attribute.Expr().BuildTokens(nil))
	}
	for _, nested := range edit.Body().Blocks() {
		own.AppendBlock(nested)
	}
	p.write("main.tf", string(configuration.Bytes()))
}
