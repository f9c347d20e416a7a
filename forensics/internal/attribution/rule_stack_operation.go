package attribution

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

const ruleStackOperation = "stack-operation"

// stackOperation: a stack was being updated or deleted, but its record of that operation is not at hand.
func (a *Analysis) stackOperation(d *Deletion) *Verdict {
	if d.Request == nil {
		return a.stackWithoutLog(d)
	}
	request := d.Request
	run := a.stackBehind(request)
	if run == nil || d.Resource.Equal(run.ID) {
		return nil
	}
	tied := request.Sender == removal.ByStack || run.sharesCorrelation(request)
	// A finished operation's record is a whole list, and this is not on it.
	if stack := run.StackRecord; stack != nil && !run.End.IsZero() && (!tied || !stack.DeletesResources && !stack.DeletesGroups) {
		return nil
	}
	if !tied && !inReach(run.ID, d.Resource) || slices.ContainsFunc(a.sweepers(d), func(sweeper *Run) bool { return sweeper.Mode == arm.Complete }) {
		return nil
	}
	verdict := run.verdict(ruleStackOperation, "It was deleted while %s was being changed, under the same identity.", run.Title())
	if request.Sender == removal.ByStack {
		return verdict.confirm("a delete of its own: Azure authorized it as the stack's operation")
	}
	return verdict.doubt("Terraform or a script under the same identity; the stack's deletedResources would settle it")
}

// stackWithoutLog covers a Delete operation of a stack's own, Incremental, deployment.
func (a *Analysis) stackWithoutLog(d *Deletion) *Verdict {
	for _, running := range a.history.Stacks(d.Time) {
		if run := a.runs[running]; inReach(run.ID, d.Resource) {
			return run.verdict(ruleStackOperation, "It was deleted while %s was being changed.", run.Title()).doubt("the deployment itself")
		}
	}
	return nil
}

// stackBehind returns the running stack operation that most nearly fits a request.
func (a *Analysis) stackBehind(request *removal.Request) *Run {
	var found *Run
	for _, running := range a.history.Stacks(request.Start()) {
		run := a.runs[running]
		if run.sharesCorrelation(request) || request.First.AuthorizedScope.Equal(run.ID) {
			return run
		}
		if run.couldHaveSent(request) && (found == nil || inReach(run.ID, request.First.Resource)) {
			found = run
		}
	}
	return found
}

// inReach reports whether a resource lies in the scope that the stack sits at.
func inReach(stack, id resourceid.ID) bool {
	return id.Under(stack.Parent()) || stack.Subscription() == ""
}
