// Package postmortem draws lessons from an investigation: what not to do next,
// the weakness behind the loss, and the changes that would remove it.
package postmortem

import (
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/investigation"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// A mechanism is the way in which one cause took resources.
type mechanism int

const (
	byUnknown mechanism = iota
	byCompleteMode
	byRollback
	byStack
	byDirectRequest
	byGroupDestroy
	byTemplateDestroy
	byReplacement
	byPlannedDestroy
)

// isDeliberate is true where a plan showed the deletion, or a caller asked for that very resource.
func (m mechanism) isDeliberate() bool {
	return m == byReplacement || m == byPlannedDestroy || m == byDirectRequest
}

// A cause is one origin of an incident's deletions, with its mechanism.
type cause struct {
	*investigation.Origin
	mechanism mechanism
	// example is the deletion that shows the mechanism best, and shown is that as it is reported.
	example *attribution.Deletion
	shown   *result.Deletion
}

// An incident is an investigation with its causes sorted by mechanism, the main one first.
type incident struct {
	*result.Result
	causes []cause
	// lost counts each deleted resource once.
	lost int
}

func newIncident(v *investigation.Investigation) incident {
	in := incident{Result: v.Result, lost: investigation.CountResources(v.Deletions, result.OutcomeDeleted)}
	for _, origin := range v.Origins {
		s := cause{Origin: origin}
		s.classify()
		s.shown = &v.Result.Deletions[origin.Deletions[slices.Index(origin.Members, s.example)]]
		in.causes = append(in.causes, s)
	}
	return in
}

func (s *cause) classify() {
	s.example = s.Members[0]
	find := func(matches func(*attribution.Deletion) bool) bool {
		at := slices.IndexFunc(s.Members, matches)
		if at >= 0 {
			s.example = s.Members[at]
		}
		return at >= 0
	}
	find(wentItself)
	find(isOwnLoss)
	if s.Cause == result.CauseTerraform {
		find(func(d *attribution.Deletion) bool { return isOwnLoss(d) && catalog.HoldsData(d.Type) })
	}
	switch {
	case s.Cause == result.CauseCompleteMode && s.Run != nil && s.Run.Kind == history.Rollback:
		s.mechanism = byRollback
	case s.Cause == result.CauseCompleteMode:
		s.mechanism = byCompleteMode
	case s.Cause == result.CauseStack:
		s.mechanism = byStack
	case s.Cause == result.CauseDirect:
		s.mechanism = byDirectRequest
	case s.Cause != result.CauseTerraform:
		s.mechanism = byUnknown
	case find(func(d *attribution.Deletion) bool { return d.Via == result.ViaTemplateDestroy }):
		s.mechanism = byTemplateDestroy
	case find(func(d *attribution.Deletion) bool { return wentItself(d) && d.Resource.IsGroup() }):
		s.mechanism = byGroupDestroy
	case wasReplaced(s.example) || find(wasReplaced):
		s.mechanism = byReplacement
	default:
		s.mechanism = byPlannedDestroy
	}
}

func wentItself(d *attribution.Deletion) bool { return d.Via == result.ViaItself }

func isOwnLoss(d *attribution.Deletion) bool {
	return wentItself(d) && d.Outcome == result.OutcomeDeleted
}

func wasReplaced(d *attribution.Deletion) bool {
	isInPlan := d.Destroy != nil && d.Destroy.Change != nil
	return wentItself(d) && isInPlan && d.Destroy.Replaced
}

// apply is the Terraform run that the analysis ties to the cause, or nil.
func (s cause) apply() *attribution.Apply {
	if s.example.Apply == nil && s.Run != nil {
		return s.Run.Apply
	}
	return s.example.Apply
}

// runID is that of the deployment or stack behind the cause, or the zero ID.
func (s cause) runID() resourceid.ID {
	if s.Run == nil {
		return resourceid.ID{}
	}
	return s.Run.ID
}

// proved is whether the records settle the cause for most of what it took.
func (s cause) proved() bool { return 2*s.Confirmed > len(s.Members) }

// fromApply is whether a Terraform apply set the cause off.
func (s cause) fromApply() bool { return s.Cause == result.CauseTerraform || s.TriggeredBy != "" }

// did picks the words that are true of a delete: those for one that succeeded, or for one that did not.
func did(d *attribution.Deletion, done, attempted string) string {
	if d.Outcome == result.OutcomeDeleted {
		return done
	}
	return attempted
}

func (s cause) group() resourceid.ID { return s.example.Resource.Group() }

// span gives the times of an origin's first and last deletion, which are zero if none is dated.
func span(origin *investigation.Origin) (first, last time.Time) {
	for _, d := range origin.Members {
		if d.Time.IsZero() {
			continue
		}
		if first.IsZero() || d.Time.Before(first) {
			first = d.Time
		}
		if d.Time.After(last) {
			last = d.Time
		}
	}
	return first, last
}

func nameOf(id string) string { return resourceid.From(id).Name() }
