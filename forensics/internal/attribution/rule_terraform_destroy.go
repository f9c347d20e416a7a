package attribution

import (
	"fmt"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleTerraformDestroy = "terraform-destroy"

// terraformDestroy: the plan or the apply log has a destroy of this very id, and this delete is the one it sent.
func (a *Analysis) terraformDestroy(d *Deletion) *Verdict {
	destroy := d.destroy
	if destroy == nil || d.recorded != nil {
		return nil
	}
	verdict := destroy.verdict()
	step := destroy.Step
	rival := a.rivalRun(d)
	switch {
	case d.match == byClock:
		return verdict.confirm("another sender: the apply log has this destroy at the same moment")
	case d.match == byIDAlone && rival != nil && step == nil:
		return nil
	case d.match == byIDAlone && rival == nil && a.isOnlyDelete(d):
		return verdict.confirm("another sender: it is the only delete of this id since the plan, and took as long as the apply log says")
	case d.match == byIDAlone:
		return verdict.doubt("a delete by other means at about that time: only the id ties it to Terraform's destroy")
	case step != nil && !step.Done && len(d.Requests) > 1:
		return verdict.doubt("a later delete under the same correlation id: the apply log does not show Terraform's attempt succeeding")
	case rival == nil:
		return verdict.confirm("another sender: it carries the correlation id of Terraform's other requests")
	// Under one correlation id, a sweep's delete of the new object looks just like the destroy of the old.
	case step != nil && step.Done && (!destroy.Replaced || d.Recreated) && lastedLongEnough(d):
		return verdict.confirm(rival.Title() + ": the apply log shows Terraform destroying it")
	}
	return verdict.doubt(rival.Title() + ", which ran at the same time under the same identity")
}

// rivalRun returns a deployment or stack that could have sent the same delete.
func (a *Analysis) rivalRun(d *Deletion) *Run {
	if runs := a.sweepers(d); len(runs) > 0 && sweepable(d) {
		return runs[0]
	}
	if run := a.unloggedSweeper(d); run != nil {
		return run
	}
	return a.stackBehind(d.Request)
}

func (a *Analysis) isOnlyDelete(d *Deletion) bool {
	destroy := d.destroy
	step, planned := destroy.Step, destroy.Apply.notBefore()
	if step == nil || !step.Done || planned.IsZero() || len(a.candidates(destroy)) > 1 || terraform.IsMasked(destroy.Target.String()) {
		return false
	}
	start, end := d.span()
	return !destroy.Replaced && len(destroy.Apply.correlations) == 0 && start.Sub(planned) < planLife/7 && (step.Elapsed-end.Sub(start)).Abs() < 2*tight
}

func lastedLongEnough(d *Deletion) bool {
	start, end := d.span()
	return d.destroy.Step.Elapsed+tight >= end.Sub(start)
}

func (d *Destroy) verdict() *Verdict {
	verdict := &Verdict{
		Rule: ruleTerraformDestroy, Cause: result.CauseTerraform, Via: result.ViaItself,
		Apply: d.Apply, Destroy: d, TriggeredBy: d.Address, Evidence: d.citations(),
		Explanation: "Terraform destroyed " + d.Address + d.why() + ".",
	}
	if d.Replaced {
		verdict.Explanation = "Terraform replaced " + d.Address + d.why() + "."
	}
	return verdict
}

func (d *Destroy) citations() []result.Citation {
	var cited []result.Citation
	if d.Change != nil {
		cited = append(cited, d.Change.Place.Showing("the plan destroys "+d.Address))
	}
	if d.Step != nil {
		cited = append(cited, d.Step.Place.Showing("the apply log: destroying "+d.Address))
	}
	return cited
}

var destroyReasons = map[string]string{
	"delete_because_no_resource_config": "it is no longer in the configuration",
	"delete_because_no_module":          "its module is no longer in the configuration",
	"delete_because_count_index":        "its index is beyond count",
	"delete_because_each_key":           "its key left for_each",
	"delete_because_wrong_repetition":   "it changed between count and for_each",
	"delete_because_no_move_target":     "it was moved to an address that is not in the configuration",
	"replace_because_tainted":           "it was tainted",
	"replace_by_request":                "-replace asked for it",
	"replace_by_triggers":               "of replace_triggered_by",
}

func (d *Destroy) why() string {
	switch {
	case d.Change == nil:
		return ""
	case len(d.Change.ForcedBy) > 0:
		return fmt.Sprintf(" because %s cannot be changed in place", strings.Join(d.Change.ForcedBy, " and "))
	case destroyReasons[d.Change.Reason] != "":
		return " because " + destroyReasons[d.Change.Reason]
	}
	return ""
}
