package attribution

import (
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleSuspectDeployment = "suspect-deployment"

// manyDeletes is more than a script is apt to send while a deployment happens to run.
const manyDeletes = 5

// suspectDeployment: a deployment of unknown mode was running. The log does not hold the mode, so this never confirms.
func (a *Analysis) suspectDeployment(d *Deletion) *Verdict {
	if d.Request == nil || !sweepable(d) {
		return nil
	}
	request := d.Request
	run := nearestSweeper(request, slices.DeleteFunc(a.sweepers(d), func(run *Run) bool { return run.Mode != "" }))
	if run == nil {
		run = a.unloggedSweeper(d)
	}
	if request.Sender == removal.ByDeployment {
		return a.authorizedAsDeployment(d, run)
	}
	if run == nil {
		return a.suspectRollback(d)
	}
	if a.standsApart(d, run) {
		return nil
	}
	verdict := run.verdict(ruleSuspectDeployment, "It was deleted while %s ran, under the same identity, and no destroy of Terraform's accounts for it.", run.Title())
	seen := run.profile
	apply := a.applyBehind(request.Correlation(), request.Start())
	switch {
	case run.Unlogged && apply != nil && apply.namesEveryDestroy(),
		run.sharesCorrelation(request) && apply != nil && a.outnumbersDestroys(apply, seen.correlated):
		return verdict.doubt("a delete that the provider sent without listing it; the deployment's mode would settle it")
	case run.Unlogged && run.LooksComplete() && apply == nil:
		return verdict.doubt("a script or tool under the same identity")
	case run.Unlogged || run.sharesCorrelation(request) && a.couldAllBeTerraforms(run):
		return nil
	case !run.sharesCorrelation(request) && seen.sameCaller < manyDeletes:
		return nil
	case !run.sharesCorrelation(request) && run.Apply != nil && run.ModeHint != arm.Incremental:
		return verdict.doubt("a script or tool under the same identity; the deployment's mode would settle it")
	}
	verdict.Cause, verdict.Confidence = result.CauseUnknown, result.ConfidenceUnknown
	verdict.Explanation = "It was deleted while " + run.Title() + " ran, under the same identity, and that deployment's mode is not known."
	verdict.Rival = run.Title() + " in Complete mode, or Terraform or a script under the same identity"
	return verdict
}

// suspectRollback: the delete carries the correlation id of a deployment that had just failed, and whose record is missing.
func (a *Analysis) suspectRollback(d *Deletion) *Verdict {
	request := d.Request
	run := a.failedJustBefore(request)
	if run == nil || !run.sharesCorrelation(request) || d.destroy != nil {
		return nil
	}
	verdict := run.verdict(ruleSuspectDeployment, "It was deleted just after %s failed, under the same correlation id.", run.Title())
	verdict.Cause, verdict.Confidence = result.CauseUnknown, result.ConfidenceUnknown
	verdict.Rival = "a rollback in Complete mode, or the client that started the deployment"
	return verdict
}

func (a *Analysis) outnumbersDestroys(apply *Apply, deletes int) bool {
	unseen, known := apply.Unseen()
	return known && deletes > unseen
}

func (a *Analysis) authorizedAsDeployment(d *Deletion, run *Run) *Verdict {
	const explanation = "Azure authorized its delete as a deployment's, and a deployment deletes only in Complete mode or when it rolls back."
	const rival = "a deployment stack, or a rollback; the deployment's record would settle it"
	if run == nil {
		run = a.failedJustBefore(d.Request)
	}
	if run != nil {
		return run.verdict(ruleSuspectDeployment, explanation).doubt(rival)
	}
	verdict := &Verdict{Rule: ruleSuspectDeployment, Cause: result.CauseCompleteMode, Via: result.ViaItself, Explanation: explanation}
	return verdict.doubt(rival)
}

// failedJustBefore finds the deployment whose rollback this may be.
func (a *Analysis) failedJustBefore(request *removal.Request) *Run {
	var found *Run
	for _, run := range a.history.Failed(request.First.Resource.Group(), request.Start()) {
		if a.runs[run].couldHaveSent(request) && run.Record == nil && (found == nil || !found.sharesCorrelation(request)) {
			found = a.runs[run]
		}
	}
	return found
}

// unloggedSweeper returns a deployment that only Terraform's files tell of, if it could have sent this delete.
func (a *Analysis) unloggedSweeper(d *Deletion) *Run {
	if !sweepable(d) {
		return nil
	}
	for _, run := range a.unloggedRuns {
		group := run.planned.group
		if !run.ID.IsZero() {
			group = run.ID.Group().Name()
		}
		inGroup := terraform.IsMasked(group) || strings.EqualFold(group, d.Resource.Group().Name())
		inTime := run.Apply.mayHaveSent(d.Request.Start()) && (run.Start.IsZero() || run.Covers(d.Request.Start().Add(tight)))
		if kept, _ := run.Declares(d.Resource); run.MayBeComplete() && inGroup && inTime && !kept && run.couldHaveSent(d.Request) {
			return run
		}
	}
	return nil
}
