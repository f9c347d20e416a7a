package attribution

import (
	"time"

	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// Deletion is a removal and its cause. Request is nil when the Activity Log does not tell of it.
type Deletion struct {
	*removal.Removal
	Verdict

	// Address is its own Terraform address.
	Address          string
	Planned, InState *bool
	// Inferred is true when no record names this removal.
	Inferred bool

	// destroy is the Terraform destroy that best matches it, and how well.
	destroy *Destroy
	match   match
	// recorded is the run whose own record or operations name it.
	recorded      *Run
	recordedProof result.Citation
	// recordedApart is true when the record's time is not this removal's, so that it may be of a later one.
	recordedApart bool
	// mayBeRepeat is true when it was split from an earlier deletion on circumstance alone.
	mayBeRepeat bool
	inherited   bool
	// beside caches deploymentsBeside, which every rule asks for.
	beside      []*history.Run
	besideKnown bool
}

// Verdict is one rule's answer.
type Verdict struct {
	Rule       string
	Cause      result.Cause
	Via        result.Via
	Confidence result.Confidence
	// Rival is not ruled out; RuledOut is.
	Explanation, Rival, RuledOut string
	Evidence                     []result.Citation

	// With is the deletion that this went with, whose cause it takes; WithID is its id.
	With   *Deletion
	WithID resourceid.ID
	// Run is the deployment or stack behind it or, for an unknown cause, the suspect.
	Run *Run
	// Apply and Destroy are the Terraform run and action behind it.
	Apply       *Apply
	Destroy     *Destroy
	TriggeredBy string
	// Housekeeping marks what an Azure service removed of its own accord.
	Housekeeping bool
}

func (v *Verdict) isConfirmed() bool { return v.Confidence == result.ConfidenceConfirmed }

// doubt lowers a verdict to likely.
func (v *Verdict) doubt(rival string) *Verdict {
	v.Confidence, v.Rival, v.RuledOut = result.ConfidenceLikely, rival, ""
	return v
}

// confirm raises a verdict to confirmed.
func (v *Verdict) confirm(ruledOut string) *Verdict {
	v.Confidence, v.Rival, v.RuledOut = result.ConfidenceConfirmed, "", ruledOut
	return v
}

// wentWith starts the verdict of a rule that only links one deletion to another.
func wentWith(rule string, via result.Via, other *Deletion, explanation string) *Verdict {
	return &Verdict{Rule: rule, Via: via, With: other, WithID: other.Resource, Explanation: explanation}
}

// Root returns the deletion at the start of the chain that took this one.
func (d *Deletion) Root() *Deletion {
	for range longestChain {
		if d.With == nil {
			break
		}
		d = d.With
	}
	return d
}

// Source returns the request that tells who and when: its own or, for an inferred one, its parent's.
func (d *Deletion) Source() *removal.Request {
	for range longestChain {
		if d.Request != nil || d.With == nil {
			break
		}
		d = d.With
	}
	return d.Request
}

// Actor is who sent it, if that is known.
func (d *Deletion) Actor() identity.Actor {
	if request := d.Source(); request != nil {
		return request.Actor
	}
	if d.Run != nil {
		return d.Run.Actor
	}
	return ""
}

// span is when the deciding request ran.
func (d *Deletion) span() (start, end time.Time) {
	if d.Request == nil {
		return d.Time, d.Time
	}
	return d.Request.Start(), d.Request.End()
}

const longestChain = 16

// inherit gives a linked deletion the cause of what it went with, and never more confidence.
func inherit(d *Deletion, depth int) {
	if d.With == nil || d.inherited {
		return
	}
	d.inherited = true
	if depth < longestChain {
		inherit(d.With, depth+1)
	}
	with := d.With
	d.Cause, d.Run, d.Apply, d.Destroy, d.TriggeredBy, d.Housekeeping = with.Cause, with.Run, with.Apply, with.Destroy, with.TriggeredBy, with.Housekeeping
	switch {
	case with.Cause == "" || with.Confidence == result.ConfidenceUnknown:
		d.Cause, d.Confidence, d.Rival, d.RuledOut = result.CauseUnknown, result.ConfidenceUnknown, with.Rival, ""
	case d.isConfirmed() && !with.isConfirmed():
		d.doubt(with.Rival)
	}
}

// spell takes another source's letter case for the same id, if it is better.
func (d *Deletion) spell(id resourceid.ID) {
	if id.Equal(d.Resource) {
		d.Resource = resourceid.BetterSpelled(d.Resource, id)
	}
}
