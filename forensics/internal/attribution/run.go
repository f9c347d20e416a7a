package attribution

import (
	"fmt"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/result"
)

// Run is a run of a deployment, rollback or stack, with what Terraform's files add to it.
type Run struct {
	*history.Run
	// Apply and Address are the Terraform run and resource that started it.
	Apply   *Apply
	Address string
	// ModeHint is the mode that a plan or state suggests without proving it for this run.
	ModeHint arm.Mode
	hint     result.Citation
	// Unlogged is true when only Terraform's files tell of it, so that it may have no id or times.
	Unlogged bool

	// firmly is true when Apply is shown, and not only assumed, to have started it.
	firmly   bool
	planned  *plannedDeployment
	declared deployment.Contents
	profile  profile
}

// profile counts the unexplained deletes in a run's group while it ran, by how
// they are tied to it. Azure treats all the deletes of one run alike, so the
// majority shows what this run's look like.
type profile struct {
	named, authorized, correlated, sameCaller int
	// bare counts those with an outcome and no request, and sample is one of them.
	bare   int
	sample *Deletion
}

// enoughAlike is how many deletes of one kind show a pattern.
const enoughAlike = 3

// Title names the run in a sentence.
func (r *Run) Title() string {
	name := r.ID.Name()
	switch {
	case r.Kind == history.Stack:
		return "deployment stack " + name
	case r.Kind == history.Rollback:
		return "the rollback of deployment " + name
	case name == "":
		return "the template deployment " + r.Address
	}
	return "deployment " + name
}

// MayBeComplete reports whether nothing proves the run to be Incremental.
func (r *Run) MayBeComplete() bool { return r.Kind != history.Stack && r.Mode != arm.Incremental }

// LooksComplete reports whether the run is proved or suggested to be Complete.
func (r *Run) LooksComplete() bool {
	return r.Mode == arm.Complete || r.Mode == "" && r.ModeHint == arm.Complete
}

// Citations are the places that tell of the run and its mode.
func (r *Run) Citations() []result.Citation {
	cited := r.Evidence()
	if r.hint.File != "" && r.hint != r.ModeProof {
		cited = append(cited, r.hint)
	}
	return cited
}

// verdict starts a Complete-mode or stack verdict.
func (r *Run) verdict(rule, format string, values ...any) *Verdict {
	cause := result.CauseCompleteMode
	if r.Kind == history.Stack {
		cause = result.CauseStack
	}
	return &Verdict{
		Rule: rule, Cause: cause, Via: result.ViaItself, Run: r, Apply: r.Apply, TriggeredBy: r.Address,
		Explanation: fmt.Sprintf(format, values...), Evidence: r.Citations(),
	}
}

func (a *Analysis) wrapRuns() {
	a.runs = make(map[*history.Run]*Run, len(a.history.Runs))
	for _, run := range a.history.Runs {
		a.runs[run] = &Run{Run: run}
		a.Runs = append(a.Runs, a.runs[run])
	}
}

// deploymentsBeside returns those that ran in the group when a logged delete was sent.
func (a *Analysis) deploymentsBeside(d *Deletion) []*history.Run {
	if !d.besideKnown {
		d.beside, d.besideKnown = a.history.Deployments(d.Resource.Group(), d.Request.Start()), true
	}
	return d.beside
}

// sweepers returns the runs that could have deleted this in Complete mode.
func (a *Analysis) sweepers(d *Deletion) []*Run {
	if d.Resource.IsGroup() {
		return nil
	}
	var found []*Run
	for _, running := range a.deploymentsBeside(d) {
		run := a.runs[running]
		if kept, _ := run.Declares(d.Resource); run.MayBeComplete() && !kept && run.couldHaveSent(d.Request) {
			found = append(found, run)
		}
	}
	return found
}

// Rivals returns the deployments that could have sent a logged delete, whatever its verdict.
func (a *Analysis) Rivals(d *Deletion) []*Run {
	if d.Request == nil || d.With != nil || !sweepable(d) {
		return nil
	}
	return a.sweepers(d)
}

// couldHaveSent holds because Complete mode deletes under the identity that deployed.
func (r *Run) couldHaveSent(request *removal.Request) bool {
	return r.Actor == "" || request.Actor == "" || r.Actor == request.Actor
}

func (r *Run) sharesCorrelation(request *removal.Request) bool {
	return r.Correlation != "" && r.Correlation == request.Correlation()
}

func (a *Analysis) profileRuns() {
	for _, d := range a.Deletions {
		if d.recorded != nil {
			d.recorded.profile.named++
		}
		if d.Request == nil || d.destroy != nil || d.Request.Sender != removal.Own && d.Request.Sender != removal.ByDeployment || !sweepable(d) {
			continue
		}
		for _, run := range a.sweepers(d) {
			if !d.Request.HasStart() {
				run.profile.bare, run.profile.sample = run.profile.bare+1, d
			}
			switch {
			case d.Request.Sender == removal.ByDeployment:
				run.profile.authorized++
			case run.sharesCorrelation(d.Request):
				run.profile.correlated++
			default:
				run.profile.sameCaller++
			}
		}
	}
}

// Swept reports whether any delete could be this run's, in scope or not.
func (r *Run) Swept() bool { return r.profile != profile{} }
