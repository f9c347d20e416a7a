package attribution

import (
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/removal"
)

const ruleCompleteOperation = "complete-mode-operation"

// completeModeOperation: the deployment's own operations list a Delete of this resource.
func (a *Analysis) completeModeOperation(d *Deletion) *Verdict {
	run := d.recorded
	if run == nil || run.Kind == history.Stack {
		return nil
	}
	if !run.MayBeComplete() {
		// An Incremental deployment deletes only on a stack's behalf.
		return nil
	}
	verdict := run.verdict(ruleCompleteOperation, "The operations of %s, in Complete mode, list its delete.", run.Title())
	verdict.Evidence = append(verdict.Evidence, d.recordedProof)
	if d.Request != nil && !run.couldHaveSent(d.Request) {
		if a.owner(d) != nil {
			return nil
		}
		return verdict.doubt("the delete in the log is " + a.Callers.Name(d.Request.Actor) + "'s, who may have got there first")
	}
	if d.recordedApart && d.Request != nil && d.Request.Sender == removal.Own {
		return verdict.doubt("an earlier delete of the same id: the operation's time is not this delete's")
	}
	if d.destroy != nil {
		return verdict.doubt("Terraform's own destroy of " + d.destroy.Address)
	}
	return verdict.confirm("Terraform or a script under the same identity: the deployment names this delete as its own")
}
