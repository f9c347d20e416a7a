package postmortem

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// A suspect is a template deployment that ran, or may have run, in Complete mode.
type suspect struct {
	// name is its Terraform address, or else the deployment's name.
	name        string
	inTerraform bool
	// complete is false while the mode is not known.
	complete bool
	rollback bool
	// blamed is whether it deleted, or may have deleted, anything.
	blamed bool
	// record is Azure's record of that name, if it is in the evidence.
	record      *arm.Deployment
	overwritten bool
}

func suspects(r *result.Result, records arm.Records, files terraform.Files) []suspect {
	blamed, unsettled := map[string]bool{}, map[string]bool{}
	for i := range r.Deletions {
		d := &r.Deletions[i]
		if d.Cause == result.CauseCompleteMode {
			blamed[strings.ToLower(d.DeploymentID)] = true
		} else if d.Confidence != result.ConfidenceConfirmed && d.Cause != result.CauseTerraform && d.Via == result.ViaItself {
			unsettled[resourceid.From(d.ResourceID).Group().Key()] = true
		}
	}
	var found []suspect
	seen := map[string]bool{}
	runs := slices.Clone(r.Deployments)
	slices.SortStableFunc(runs, func(a, b result.Deployment) int { return b.Deleted - a.Deleted })
	for _, run := range runs {
		id := resourceid.From(run.ID)
		s := suspect{
			name: cmp.Or(run.TerraformAddress, run.Name), inTerraform: run.TerraformAddress != "", rollback: run.Kind == "rollback",
			complete: run.Mode == string(arm.Complete), overwritten: run.RecordOverwritten,
		}
		s.blamed = run.Mode != string(arm.Incremental) && (run.ID != "" && blamed[id.Key()] || !id.Group().IsZero() && unsettled[id.Group().Key()])
		if run.Kind == "stack" || seen[s.name] || !s.blamed && (!s.complete || !s.inTerraform) {
			// A run of unknown mode that is blamed for nothing is left to its step in the apply log.
			seen[s.name] = seen[s.name] || run.Mode == string(arm.Incremental) && !s.overwritten && s.inTerraform
			continue
		}
		if at := slices.IndexFunc(records.Deployments, func(d arm.Deployment) bool { return d.ID.Equal(id) }); at >= 0 {
			s.record = &records.Deployments[at]
		}
		found, seen[s.name] = append(found, s), true
	}
	// Without a whole log, a template may have deleted what nothing shows.
	unseen := len(r.Gaps) > 0 || len(unsettled) > 0 || blamed[""]
	for _, apply := range files.Applies {
		for _, step := range apply.Steps {
			if !terraform.DeploysToGroup(step.Type) || step.Action == tfjson.ActionDelete || seen[step.Address] {
				continue
			}
			seen[step.Address] = true
			if mode := configuredMode(files, step.Address); mode == arm.Complete || mode != arm.Incremental && unseen {
				found = append(found, suspect{name: step.Address, inTerraform: true, complete: mode == arm.Complete, blamed: unseen})
			}
		}
	}
	return found
}

// configuredMode is Complete if any plan says so, since a later one may hold the fix.
func configuredMode(files terraform.Files, address string) (mode arm.Mode) {
	for _, plan := range files.Plans {
		for _, change := range plan.Changes {
			if change.Address == address && mode != arm.Complete {
				mode = cmp.Or(arm.Mode(change.After.Text("deployment_mode")), mode)
			}
		}
	}
	return mode
}
