package attribution

import (
	"cmp"
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
)

const (
	ruleCompleteMode = "complete-mode"
	ruleRollback     = "complete-mode-rollback"
)

// completeMode: a Complete-mode deployment was running in the group, under this
// caller, and its template leaves the resource out.
func (a *Analysis) completeMode(d *Deletion) *Verdict {
	if d.Request == nil || !sweepable(d) {
		return nil
	}
	run := nearestSweeper(d.Request, slices.DeleteFunc(a.sweepers(d), func(run *Run) bool { return !run.LooksComplete() }))
	if run == nil || a.standsApart(d, run) {
		return nil
	}
	request := d.Request
	verdict := run.verdict(ruleCompleteMode, "It was not in the template of %s, which ran in Complete mode.", run.Title())
	if run.Kind == history.Rollback {
		verdict = run.verdict(ruleRollback, "Deployment %s failed, and Azure rolled back by running an earlier template in Complete mode.", run.ID.Name())
	}
	switch {
	case run.Mode != arm.Complete:
		return verdict.doubt("the run may have been Incremental: only Terraform's files suggest its mode, and they are not tied to this very run")
	case request.Sender == removal.ByDeployment && a.stackBehind(request) == nil:
		return verdict.confirm("Terraform or a script under the same identity: Azure authorized this delete as a deployment's")
	case !run.sharesCorrelation(request):
		return verdict.doubt("a script or tool under the same identity: only the caller, the group and the time tie it to the deployment")
	}
	if rival := a.whyTerraformMayHaveSent(d, run); rival != "" {
		return verdict.doubt(rival)
	}
	return verdict.confirm("Terraform's own destroy, which would carry the same correlation id: every destroy of that apply is accounted for")
}

// sweepable reports whether Complete mode deletes such a resource in its own right.
func sweepable(d *Deletion) bool {
	return sweepableType(d.Type) || d.Request.Sender == removal.ByDeployment && d.Resource.IsTopLevel()
}

func sweepableType(resourceType string) bool {
	deletes, known := catalog.CompleteModeDeletes(resourceType)
	return resourceType != groupType && (deletes || !known)
}

// nearestSweeper prefers the run that the request names, then one with its correlation id, then the latest.
func nearestSweeper(request *removal.Request, runs []*Run) *Run {
	var best *Run
	bestScore := -1
	for _, run := range runs {
		score := 0
		for _, fits := range []bool{request.First.AuthorizedScope.Equal(run.ID), run.sharesCorrelation(request), run.Mode == arm.Complete, run.Apply != nil} {
			score *= 2
			if fits {
				score++
			}
		}
		if score >= bestScore {
			best, bestScore = run, score
		}
	}
	return best
}

// standsApart reports whether a delete differs from those that are plainly this run's.
func (a *Analysis) standsApart(d *Deletion, run *Run) bool {
	seen := run.profile
	switch {
	case d.Request.Sender == removal.ByDeployment:
		return false
	case seen.authorized >= enoughAlike || seen.named >= enoughAlike && run.State != history.Running && !a.operationsMayBePartial(run):
		return true
	// An export that starts late cuts off requests too, but not most of a run's.
	case d.Request.HasStart() && !run.StartUnseen && run.Logged.File != "" && seen.bare >= enoughAlike && seen.bare*2 > seen.correlated+seen.sameCaller && len(a.set.Gaps) == 0:
		return true
	case !run.sharesCorrelation(d.Request):
		return seen.correlated >= enoughAlike && !a.couldAllBeTerraforms(run) && seen.correlated > seen.sameCaller
	}
	return seen.sameCaller >= enoughAlike && a.couldAllBeTerraforms(run)
}

func (a *Analysis) operationsMayBePartial(run *Run) bool {
	return len(run.Operations) > 0 && a.set.IsDamaged(run.Operations[0].Place.File)
}

// couldAllBeTerraforms reports whether the lines missing from an apply log could
// account for all the unexplained deletes under the run's correlation id.
func (a *Analysis) couldAllBeTerraforms(run *Run) bool {
	apply := cmp.Or(run.Apply, a.applyBehind(run.Correlation, run.Start), a.cutApplyBehind(run.Correlation, run.Actor, run.Start))
	if apply == nil {
		return false
	}
	unseen, known := apply.Unseen()
	return known && run.profile.correlated <= unseen
}

// whyTerraformMayHaveSent returns "" only if the apply behind a run is shown not to have sent this delete itself.
func (a *Analysis) whyTerraformMayHaveSent(d *Deletion, run *Run) string {
	apply := run.Apply
	switch {
	case apply == nil || !run.firmly && run.Kind != history.Rollback:
		return "a delete by the client that started the deployment, such as Terraform, which would carry the same correlation id"
	case d.Request.HasStart() && !run.End.IsZero() && d.Request.Start().After(run.End.Add(time.Second)):
		return "a later request under the same correlation id: it began after the deployment had ended"
	case apply.Log == nil:
		return "a destroy of Terraform's that this plan lacks: without the apply log, nothing shows that this is the plan that ran"
	case !apply.namesEveryDestroy():
		return "one of Terraform's own destroys that the evidence does not name, which would carry the same correlation id"
	case a.stackBehind(d.Request) != nil:
		return a.stackBehind(d.Request).Title() + ", which ran at the same time"
	}
	for _, destroy := range apply.Destroys {
		if destroy.mayHaveTaken(d) {
			return "Terraform's destroy of " + destroy.Address + ", which would carry the same correlation id"
		}
	}
	return ""
}

func (d *Destroy) mayHaveTaken(deletion *Deletion) bool {
	switch {
	case d.outputs != nil:
		made, known := d.outputs.Declares(deletion.Resource)
		return made || !known
	case d.Effect == terraform.NotAzure && d.Values.Text("id") == "":
		return true
	case d.Effect != terraform.Deletes:
		return false
	case d.Deletion == nil && (removal.Key(d.Target) == removal.Key(deletion.Resource) || terraform.IsMasked(d.Target.String()) && terraform.NewMask(d.Target.String()).Matches(deletion.Resource.Key())):
		return true
	case deletion.Type != diskType || !d.Target.Is(machineType):
		return false
	}
	disks := d.Dependants()
	return len(disks) == 0 || slices.ContainsFunc(disks, func(disk terraform.Dependant) bool { return disk.ID.Equal(deletion.Resource) })
}
