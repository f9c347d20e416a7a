package postmortem

import (
	"cmp"
	"slices"
	"strings"
	"time"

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

// blame is what the deletions say against deployments.
type blame struct {
	// named holds the deployments that deletions point to, by id key; "" for one that is not named.
	named map[string]bool
	// unsettled holds, in order, the times of the deletions whose cause is direct or unknown, by group key and caller.
	unsettled map[[2]string][]time.Time
	unknown   bool
}

func newBlame(deletions []result.Deletion) blame {
	b := blame{named: map[string]bool{}, unsettled: map[[2]string][]time.Time{}}
	for i := range deletions {
		d := &deletions[i]
		b.unknown = b.unknown || d.Cause == result.CauseUnknown
		switch {
		case d.Cause == result.CauseCompleteMode, d.Cause == result.CauseUnknown && d.DeploymentID != "":
			b.named[strings.ToLower(d.DeploymentID)] = true
		case d.Via == result.ViaItself && d.Time != nil && (d.Cause == result.CauseUnknown || d.Cause == result.CauseDirect):
			key := [2]string{resourceid.From(d.ResourceID).Group().Key(), strings.ToLower(d.Caller)}
			b.unsettled[key] = append(b.unsettled[key], *d.Time)
		}
	}
	for _, times := range b.unsettled {
		slices.SortFunc(times, time.Time.Compare)
	}
	return b
}

// fallsOn also blames a run of unknown mode during which its caller deleted in its group.
func (b blame) fallsOn(run result.Deployment) bool {
	if run.Mode == string(arm.Incremental) || run.ID == "" {
		return false
	}
	id := resourceid.From(run.ID)
	if b.named[id.Key()] || run.Mode == string(arm.Complete) || run.Start == nil {
		return b.named[id.Key()]
	}
	times := b.unsettled[[2]string{id.Group().Key(), strings.ToLower(run.Caller)}]
	next, _ := slices.BinarySearchFunc(times, *run.Start, time.Time.Compare)
	return next < len(times) && (run.End == nil || !times[next].After(*run.End))
}

func suspects(r *result.Result, records arm.Records, files terraform.Files) []suspect {
	blame := newBlame(r.Deletions)
	recordByID := map[string]*arm.Deployment{}
	for i := range slices.Backward(records.Deployments) {
		recordByID[records.Deployments[i].ID.Key()] = &records.Deployments[i]
	}
	var found []suspect
	seen := map[string]bool{}
	runs := slices.Clone(r.Deployments)
	slices.SortStableFunc(runs, func(a, b result.Deployment) int { return b.Deleted - a.Deleted })
	for _, run := range runs {
		s := suspect{
			name: cmp.Or(run.TerraformAddress, run.Name), inTerraform: run.TerraformAddress != "", rollback: run.Kind == "rollback",
			complete: run.Mode == string(arm.Complete), overwritten: run.RecordOverwritten, blamed: blame.fallsOn(run),
		}
		if run.Kind == "stack" || seen[s.name] || !s.blamed && (!s.complete || !s.inTerraform) {
			// A run of unknown mode that is blamed for nothing is left to its step in the apply log.
			seen[s.name] = seen[s.name] || run.Mode == string(arm.Incremental) && !s.overwritten && s.inTerraform
			continue
		}
		s.record = recordByID[resourceid.From(run.ID).Key()]
		found, seen[s.name] = append(found, s), true
	}
	// Without a whole log, a template may have deleted what nothing shows.
	unseen := len(r.Gaps) > 0 || blame.unknown || blame.named[""]
	for _, apply := range files.Applies {
		for _, step := range apply.Steps {
			if !terraform.DeploysToGroup(step.Type) || step.Action == tfjson.ActionDelete || seen[step.Address] {
				continue
			}
			seen[step.Address] = true
			if name, mode := configured(files, step.Address); mode == arm.Complete || mode != arm.Incremental && unseen {
				found = append(found, suspect{name: step.Address, inTerraform: true, complete: mode == arm.Complete, blamed: unseen, record: recordNamed(records, name)})
			}
		}
	}
	return found
}

func recordNamed(records arm.Records, name string) *arm.Deployment {
	for i := range records.Deployments {
		if strings.EqualFold(records.Deployments[i].ID.Name(), name) {
			return &records.Deployments[i]
		}
	}
	return nil
}

// configured gives Complete if any plan says so, since a later one may hold the fix.
func configured(files terraform.Files, address string) (name string, mode arm.Mode) {
	for _, plan := range files.Plans {
		for _, change := range plan.Changes {
			if change.Address == address && mode != arm.Complete {
				name, mode = cmp.Or(change.After.Text("name"), name), cmp.Or(arm.ParseMode(change.After.Text("deployment_mode")), mode)
			}
		}
	}
	return name, mode
}
