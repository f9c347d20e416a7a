package attribution

import (
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/removal"
)

const ruleStackRecord = "stack-record"

// stackRecord: the stack's record of the operation then running lists this resource as deleted.
func (a *Analysis) stackRecord(d *Deletion) *Verdict {
	run := d.recorded
	if run == nil || run.Kind != history.Stack {
		return nil
	}
	verdict := run.verdict(ruleStackRecord, "It left %s, which is set to delete what it no longer manages.", run.Title())
	verdict.Evidence = append(verdict.Evidence, d.recordedProof)
	request := d.Request
	switch {
	case request == nil || run.sharesCorrelation(request) && d.destroy == nil:
	case d.destroy != nil:
		return verdict.doubt("Terraform's own destroy of " + d.destroy.Address)
	// Which caller a stack deletes as is not recorded, but it is not some other person.
	case request.Sender == removal.Own && !run.couldHaveSent(request) && identity.IsPerson(a.Callers.Name(request.Actor)):
		return verdict.doubt("the delete in the log is " + a.Callers.Name(request.Actor) + "'s, who may have got there first")
	}
	return verdict.confirm("a script under the same identity: the stack names this delete as its own")
}
