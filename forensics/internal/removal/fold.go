// Package removal folds the Activity Log's many events about a delete into one
// removal. It says what happened, and leaves why to package attribution.
package removal

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// Removal is one removal of one resource, or one run of attempts at it.
type Removal struct {
	Resource resourceid.ID
	// Type is the resource's type in lower case.
	Type    string
	Outcome result.Outcome
	// Time is that of the outcome's first event.
	Time time.Time
	// Request is the attempt that decided the outcome, and Requests all of them.
	Request  *Request
	Requests []*Request
	// Contested is true when another sender's request was running as well.
	Contested bool
	// Recreated is true when the log shows the id in use again afterwards, and
	// Rewritten when it shows the very write, before any next removal.
	Recreated, Rewritten bool
}

const (
	retryWindow = 6 * time.Hour
	echoWindow  = 20 * time.Minute
)

// Key identifies a resource across sources. A role assignment's name loses its
// dashes when it goes with its scope.
func Key(id resourceid.ID) string {
	const assignments = "/providers/microsoft.authorization/roleassignments/"
	key := id.Key()
	// Searching forwards is several times quicker, and nearly always finds nothing.
	if !strings.Contains(key, "/roleassignments/") {
		return key
	}
	if at := strings.LastIndex(key, assignments); at >= 0 {
		return key[:at] + strings.ReplaceAll(key[at:], "-", "")
	}
	return key
}

// folder holds what is known of the one resource being folded.
type folder struct {
	callers *identity.Directory
	// deploying holds the correlation ids under which a deployment ran.
	deploying map[string]bool
	ownType   string
	writes    []time.Time
}

// Fold returns the removals that events, oldest first, tell of, in order of resource and time.
// Deletes of deployment history are among them.
func Fold(events []activity.Event, callers *identity.Directory) []*Removal {
	deletes, writes := map[string][]*activity.Event{}, map[string][]time.Time{}
	deploying, written := map[string]bool{}, map[[2]string]bool{}
	var keys []string
	for i := range events {
		event := &events[i]
		switch key := Key(event.Resource); {
		case key == "":
		case event.Verb == activity.Delete:
			if deletes[key] == nil {
				keys = append(keys, key)
			}
			deletes[key] = append(deletes[key], event)
		case event.Verb == activity.Write && (event.Status == activity.Started || event.Status == activity.Succeeded):
			// A write's success can come late or twice, after the resource has gone.
			request := [2]string{key, event.CorrelationID}
			if event.Status == activity.Succeeded && written[request] {
				continue
			}
			written[request], writes[key] = true, append(writes[key], event.Time)
			if strings.Contains(key, "/microsoft.resources/deployments/") && event.CorrelationID != "" {
				deploying[event.CorrelationID] = true
			}
		}
	}
	slices.Sort(keys)
	removals := make([]*Removal, 0, len(keys))
	for _, key := range keys {
		var id resourceid.ID
		for _, event := range deletes[key] {
			id = resourceid.BetterSpelled(id, event.Resource)
		}
		f := folder{callers, deploying, strings.ToLower(id.Type()), writes[key]}
		for _, removal := range f.fold(deletes[key]) {
			removal.Resource, removal.Type = id, f.ownType
			removals = append(removals, removal)
		}
	}
	return removals
}

func (f *folder) fold(events []*activity.Event) []*Removal {
	// A provider's own events and Resource Graph's changes retell a request, without its caller.
	var told, retold []*activity.Event
	for _, event := range events {
		if event.FromGraph || f.callers.Of(event) == "" {
			retold = append(retold, event)
		} else {
			told = append(told, event)
		}
	}
	removals := f.join(f.requestsOf(told))
	var alone []*Request
	for _, request := range f.requestsOf(retold) {
		if !retells(request, removals) {
			alone = append(alone, request)
		}
	}
	if len(alone) > 0 {
		removals = append(removals, f.join(alone)...)
		slices.SortStableFunc(removals, func(a, b *Removal) int { return a.Time.Compare(b.Time) })
	}
	for i, removal := range removals {
		if removal.Outcome != result.OutcomeDeleted {
			continue
		}
		isLast, until := i+1 == len(removals), removal.Time.AddDate(100, 0, 0)
		if !isLast {
			until = removals[i+1].Time
		}
		removal.Rewritten = f.recreated(removal.Time, until)
		removal.Recreated = removal.Rewritten || !isLast
	}
	return removals
}

func retells(request *Request, removals []*Removal) bool {
	var unfinished *Removal
	for _, removal := range removals {
		if request.End().Before(removal.Requests[0].Start().Add(-echoWindow)) {
			break
		}
		near := !request.Start().After(removal.Request.End().Add(echoWindow))
		switch {
		case near && (removal.Outcome == result.OutcomeDeleted || !request.succeeded()):
			return true
		case removal.Outcome == result.OutcomeInProgress && request.End().Sub(removal.Time) < retryWindow:
			unfinished = removal
		}
	}
	if unfinished != nil && request.succeeded() {
		unfinished.Request.Last = request.Last
		unfinished.Outcome, unfinished.Time = result.OutcomeDeleted, request.End()
	}
	return unfinished != nil
}

// join puts retries and simultaneous requests together.
func (f *folder) join(requests []*Request) []*Removal {
	var removals []*Removal
	for _, request := range requests {
		if last := len(removals) - 1; last >= 0 && f.continues(removals[last], request) {
			removals[last].add(request)
			continue
		}
		removal := new(Removal)
		removal.add(request)
		removals = append(removals, removal)
	}
	return removals
}

func (f *folder) continues(removal *Removal, next *Request) bool {
	previous := removal.Request
	since := next.Start().Sub(previous.End())
	switch removal.Outcome {
	case result.OutcomeInProgress:
		return since < retryWindow
	case result.OutcomeFailed:
		return since < 0 || since < retryWindow && next.Actor == previous.Actor
	}
	if since < 0 {
		return true
	}
	if since > time.Hour || f.recreated(previous.End(), next.End()) {
		return false
	}
	foundNothing := next.Last != nil && (next.Last.SubStatus == "NoContent" || next.Last.SubStatus == "NotFound")
	retold := !next.succeeded() || next.Sender == ByGroup || next.Sender == ByParent || next.Actor != previous.Actor ||
		since > latestRepeat && next.Correlation() == previous.Correlation() && next.Sender == previous.Sender
	return foundNothing || retold && !next.HasStart()
}

func (r *Removal) add(request *Request) {
	previous := r.Request
	r.Requests = append(r.Requests, request)
	if previous != nil && (previous.Last == nil || request.Start().Before(previous.End())) {
		r.Contested = r.Contested || request.Actor != previous.Actor || request.Sender != previous.Sender
	}
	if r.Outcome == result.OutcomeDeleted {
		return
	}
	outcome := result.OutcomeInProgress
	if request.succeeded() {
		outcome = result.OutcomeDeleted
	} else if request.Last != nil {
		outcome = result.OutcomeFailed
	}
	if outcome != r.Outcome {
		r.Time = request.End()
	}
	r.Request, r.Outcome = request, outcome
}

// recreated reports whether the resource was written between two moments.
func (f *folder) recreated(after, before time.Time) bool {
	next := sort.Search(len(f.writes), func(i int) bool { return f.writes[i].After(after) })
	return next < len(f.writes) && f.writes[next].Before(before)
}

// SplitAt makes a removal of its own out of the repeat nearest to a moment, when
// another record shows a delete at that moment and not at the first success.
func (r *Removal) SplitAt(moment time.Time) *Removal {
	const near = 30 * time.Second
	request := r.Request
	at := slices.IndexFunc(request.Repeats, func(event *activity.Event) bool { return event.Time.Sub(moment).Abs() < near })
	if at < 0 || request.Repeats[at].Time.Sub(moment).Abs() >= r.Time.Sub(moment).Abs() {
		return nil
	}
	event := request.Repeats[at]
	request.Repeats, r.Recreated = slices.Delete(request.Repeats, at, at+1), true
	second := &Removal{Resource: r.Resource, Type: r.Type}
	second.add(&Request{Actor: request.Actor, Sender: request.Sender, First: event, Last: event})
	return second
}
