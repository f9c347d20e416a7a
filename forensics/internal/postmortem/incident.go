// Package postmortem draws lessons from an investigation: what not to do next,
// the weakness behind the loss, and the changes that would remove it.
package postmortem

import (
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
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

// A strand is one cause's share of an incident.
type strand struct {
	result.CauseSummary
	mechanism mechanism
	// example is the deletion that shows the mechanism best.
	example *result.Deletion
	// run is the deployment or stack behind it, if the evidence has one.
	run       result.Deployment
	deletions []*result.Deletion
}

// An incident is an investigation with its causes sorted by mechanism, the main one first.
type incident struct {
	*result.Result
	set     *evidence.Set
	strands []strand
}

func newIncident(r *result.Result, set *evidence.Set) incident {
	runs := map[string]result.Deployment{}
	for _, run := range r.Deployments {
		if key := strings.ToLower(run.ID); run.Deleted >= runs[key].Deleted {
			runs[key] = run
		}
	}
	in := incident{Result: r, set: set}
	for _, cause := range r.Summary.Causes {
		s := strand{CauseSummary: cause, run: runs[strings.ToLower(cause.DeploymentID)]}
		for _, index := range cause.Deletions {
			s.deletions = append(s.deletions, &r.Deletions[index])
		}
		if len(s.deletions) > 0 {
			s.classify()
			in.strands = append(in.strands, s)
		}
	}
	return in
}

func (s *strand) classify() {
	s.example = s.deletions[0]
	find := func(matches func(*result.Deletion) bool) bool {
		at := slices.IndexFunc(s.deletions, matches)
		if at >= 0 {
			s.example = s.deletions[at]
		}
		return at >= 0
	}
	find(func(d *result.Deletion) bool { return d.Via == result.ViaItself })
	if s.Cause == result.CauseTerraform {
		find(func(d *result.Deletion) bool { return d.Via == result.ViaItself && catalog.HoldsData(d.ResourceType) })
	}
	switch {
	case s.Cause == result.CauseCompleteMode && s.run.Kind == "rollback":
		s.mechanism = byRollback
	case s.Cause == result.CauseCompleteMode:
		s.mechanism = byCompleteMode
	case s.Cause == result.CauseStack:
		s.mechanism = byStack
	case s.Cause == result.CauseDirect:
		s.mechanism = byDirectRequest
	case s.Cause != result.CauseTerraform:
		s.mechanism = byUnknown
	case find(func(d *result.Deletion) bool { return d.Via == result.ViaTemplateDestroy }):
		s.mechanism = byTemplateDestroy
	case find(func(d *result.Deletion) bool {
		return d.Via == result.ViaItself && resourceid.From(d.ResourceID).IsGroup()
	}):
		s.mechanism = byGroupDestroy
	case isReplacement(s.example) || find(isReplacement):
		s.mechanism = byReplacement
	default:
		s.mechanism = byPlannedDestroy
	}
}

func isReplacement(d *result.Deletion) bool {
	return d.Via == result.ViaItself && (len(d.ForcedBy) > 0 || strings.HasPrefix(d.Reason, "replace"))
}

// proved is whether the records settle the cause for most of what it took.
func (s strand) proved() bool { return 2*s.Confirmed > len(s.deletions) }

// fromApply is whether a Terraform apply set the strand off.
func (s strand) fromApply() bool { return s.Cause == result.CauseTerraform || s.TriggeredBy != "" }

func (s strand) group() resourceid.ID { return resourceid.From(s.example.ResourceID).Group() }

// span gives the times of a cause's first and last deletion, or nil.
func span(r *result.Result, cause result.CauseSummary) (first, last *time.Time) {
	for _, index := range cause.Deletions {
		if t := r.Deletions[index].Time; t != nil {
			if first == nil || t.Before(*first) {
				first = t
			}
			if last == nil || t.After(*last) {
				last = t
			}
		}
	}
	return first, last
}

func nameOf(id string) string { return resourceid.From(id).Name() }
