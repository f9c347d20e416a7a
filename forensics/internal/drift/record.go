package drift

import (
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// A record is what the Activity Log shows between the start of the window and a plan.
type record struct {
	set      *evidence.Set
	analysis *attribution.Analysis
	// from and until are zero when open.
	from, until time.Time
	// requests are under the id of their resource and of all above it but the group, oldest first.
	requests map[string][]*request
	// deletions are under their resource's key, and byName under its name in lower case.
	deletions, byName map[string][]*attribution.Deletion
}

// A request is the events of one attempt to change a resource.
type request struct {
	// event is its first success before the plan or, failing that, its start.
	event  *activity.Event
	start  time.Time
	failed bool
}

func newRecord(set *evidence.Set, analysis *attribution.Analysis, scope result.Scope, planned time.Time) *record {
	r := &record{
		set: set, analysis: analysis, until: planned,
		requests: map[string][]*request{}, deletions: map[string][]*attribution.Deletion{}, byName: map[string][]*attribution.Deletion{},
	}
	if scope.From != nil {
		r.from = *scope.From
	}
	if scope.To != nil && (planned.IsZero() || scope.To.Before(planned)) {
		r.until = *scope.To
	}
	r.foldRequests()
	for _, d := range analysis.Deletions {
		began := d.Time
		if source := d.Source(); source != nil {
			began = source.Start()
		}
		if d.Outcome != result.OutcomeFailed && (began.IsZero() || r.holds(began)) {
			key, name := removal.Key(d.Resource), strings.ToLower(d.Resource.Name())
			r.deletions[key], r.byName[name] = append(r.deletions[key], d), append(r.byName[name], d)
		}
	}
	return r
}

func (r *record) holds(moment time.Time) bool {
	return !moment.Before(r.from) && (r.until.IsZero() || !moment.After(r.until))
}

func (r *record) foldRequests() {
	type identity struct{ resource, operation, correlation, caller string }
	open := map[identity]*request{}
	for i := range r.set.Log.Events {
		event := &r.set.Log.Events[i]
		key := identity{event.Resource.Key(), strings.ToLower(event.Operation), event.CorrelationID, event.Caller}
		known := open[key]
		isNew := known == nil || known.isOverBy(event)
		switch {
		case isNew && r.holds(event.Time):
			open[key] = &request{event, event.Time, event.Status == activity.Failed}
			for id := event.Resource; !id.IsZero(); id = id.Parent() {
				r.requests[id.Key()] = append(r.requests[id.Key()], open[key])
				if id.IsGroup() || (id.IsTopLevel() && !isTags(id)) {
					break
				}
			}
		case isNew:
			delete(open, key)
		case known.event.Status == activity.Succeeded:
		case event.Status == activity.Failed:
			known.failed = true
		case event.Status == activity.Succeeded && r.holds(event.Time):
			known.event = event
		}
	}
}

// isOverBy reports whether an event with the request's correlation id belongs to a later try.
// A success that is only logged again has no new start.
func (q *request) isOverBy(event *activity.Event) bool {
	isRetry := q.failed && event.Status != activity.Failed
	mayBeStart := event.Status == activity.Started || event.CorrelationID == ""
	return isRetry || (q.event.Status == activity.Succeeded && mayBeStart)
}

func isTags(id resourceid.ID) bool { return id.Is("Microsoft.Resources/tags") }

// lastDeletion returns the deletion of a resource, or of what it lay under, that still stood when the plan was made.
func (r *record) lastDeletion(id resourceid.ID) *attribution.Deletion {
	for above := id; !above.IsZero(); above = above.Parent() {
		if all := r.deletions[removal.Key(above)]; len(all) > 0 {
			// Without the plan's time, a later write may as well be the apply that followed it.
			if last := all[len(all)-1]; r.until.IsZero() || !r.madeAgain(id, last) {
				return last
			}
		}
	}
	return nil
}

// madeAgain reports whether a resource was written after a deletion, which then cannot be why it is gone.
func (r *record) madeAgain(id resourceid.ID, d *attribution.Deletion) bool {
	return !d.Time.IsZero() && slices.ContainsFunc(r.requests[id.Key()], func(q *request) bool {
		return q.event.Verb == activity.Write && q.event.Status == activity.Succeeded && q.event.Resource.Equal(id) && q.event.Time.After(d.Time)
	})
}

// last returns the latest request of one kind to the very resource that did not fail, or nil.
func (r *record) last(id resourceid.ID, verb activity.Verb) *activity.Event {
	for _, q := range slices.Backward(r.requests[id.Key()]) {
		if !q.failed && q.event.Verb == verb && q.event.Resource.Equal(id) {
			return q.event
		}
	}
	return nil
}

func (r *record) caller(event *activity.Event) string {
	return r.analysis.Callers.Name(r.analysis.Callers.Of(event))
}

// label is what a sentence calls a caller.
func (r *record) label(caller string) string {
	return r.analysis.Callers.Label(r.analysis.Callers.Find(caller))
}

// span returns what was read of a subscription's log, or of any when none is named.
func (r *record) span(subscription string) (from, to time.Time) {
	for _, coverage := range r.set.Log.Coverage {
		isWanted := subscription == "" || coverage.Subscription == subscription
		if isWanted && coverage.From != nil && coverage.To != nil {
			return *coverage.From, *coverage.To
		}
	}
	return from, to
}
