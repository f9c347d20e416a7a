package removal

import (
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// Request is one attempt to delete a resource.
type Request struct {
	Actor  identity.Actor
	Sender Sender
	// First is its earliest event. Last is its outcome, or nil while it has none.
	First, Last *activity.Event
	// Repeats are the later successes that were taken for the same one.
	Repeats []*activity.Event

	// lastSeen moves on with each repeat of the outcome.
	lastSeen time.Time
}

// Sender is what the authorization on a delete says about where it came from.
type Sender uint8

// Own is all that a plain DELETE shows, but Azure's own deletes may look the same.
const (
	Own Sender = iota
	ByGroup
	ByDeployment
	ByStack
	ByParent
)

// Azure often logs a success again about ten minutes later.
const (
	earliestRepeat = 7 * time.Minute
	usualRepeat    = 14 * time.Minute
	latestRepeat   = 30 * time.Minute
)

// Start is the time of the request's first event.
func (r *Request) Start() time.Time { return r.First.Time }

// End is the time of its outcome, or its start while it has none.
func (r *Request) End() time.Time {
	if r.Last == nil {
		return r.First.Time
	}
	return r.Last.Time
}

// Correlation is its correlation id.
func (r *Request) Correlation() string { return r.First.CorrelationID }

// HasStart reports whether the log shows the request arriving, and not only its outcome.
func (r *Request) HasStart() bool { return r.First != r.Last }

func (r *Request) succeeded() bool { return r.Last != nil && r.Last.Status == activity.Succeeded }

func senderOf(event *activity.Event, ownType string) Sender {
	switch authorized := event.AuthorizedType; authorized {
	case "", ownType:
		return Own
	case groupType, "microsoft.resources/resourcegroups":
		if ownType == groupType {
			return Own
		}
		return ByGroup
	case "microsoft.resources/deployments":
		return ByDeployment
	case "microsoft.resources/deploymentstacks":
		return ByStack
	default:
		for above := event.Resource.Parent(); !above.IsZero(); above = above.Parent() {
			if above.Is(authorized) {
				return ByParent
			}
		}
		return Own
	}
}

var groupType = strings.ToLower(resourceid.GroupType)

// requestsOf joins one resource's delete events, oldest first. Operation ids
// change within a request, so only the correlation id and the order can join them.
func (f *folder) requestsOf(events []*activity.Event) []*Request {
	var requests []*Request
	byCorrelation := map[string][]*Request{}
	for _, event := range events {
		sender := senderOf(event, f.ownType)
		if !f.absorb(byCorrelation[event.CorrelationID], event, sender) {
			request := &Request{Actor: f.callers.Of(event), Sender: sender, First: event, lastSeen: event.Time}
			if isOutcome(event) {
				request.Last = event
			}
			requests = append(requests, request)
			byCorrelation[event.CorrelationID] = append(byCorrelation[event.CorrelationID], request)
		}
	}
	return requests
}

// absorb adds the event to an earlier request with its correlation id, if it belongs to one.
func (f *folder) absorb(earlier []*Request, event *activity.Event, sender Sender) bool {
	// A template's delete shares Terraform's correlation id, but is never part of Terraform's request.
	const lookBack = 4
	var related []*Request
	for _, request := range earlier[max(0, len(earlier)-lookBack):] {
		if sender != ByDeployment || request.Sender == ByDeployment {
			related = append(related, request)
		}
	}
	if len(related) == 0 {
		return false
	}
	latest := related[len(related)-1]
	since := event.Time.Sub(latest.lastSeen)
	switch {
	case latest.Last == nil && !isOutcome(event):
		return since < retryWindow
	case latest.Last == nil:
		latest.Last, latest.lastSeen = event, event.Time
		return true
	case event.Status == activity.Accepted:
		return since < time.Minute
	case !isOutcome(event):
		// Events of one instant can be logged in either order.
		if since < time.Second && !latest.HasStart() {
			latest.First = event
			return true
		}
		return false
	case event.Status == activity.Failed:
		if latest.succeeded() && len(related) > 1 && couldRepeat(related[len(related)-2], latest.Last) {
			// That success was the earlier request's repeat, and this is the real outcome.
			latest.Last = event
			return true
		}
		return since < latestRepeat && !f.recreated(latest.End(), event.Time)
	}
	return f.absorbRepeat(related, event)
}

func (f *folder) absorbRepeat(related []*Request, event *activity.Event) bool {
	for i := len(related) - 1; i >= 0; i-- {
		request := related[i]
		if !request.succeeded() || event.Time.Sub(request.lastSeen) > latestRepeat {
			continue
		}
		secondLife := f.recreated(request.End(), event.Time) || f.sweptAgain(request, event)
		if !secondLife || len(request.Repeats) == 0 && couldRepeat(request, event) {
			request.lastSeen, request.Repeats = event.Time, append(request.Repeats, event)
			return true
		}
	}
	return false
}

func couldRepeat(request *Request, event *activity.Event) bool {
	since := event.Time.Sub(request.End())
	return request.succeeded() && since >= earliestRepeat && since <= usualRepeat
}

// sweptAgain covers a replaced resource whose write the log filter did not keep:
// a success too early to be a repeat, under the correlation id of a deployment.
func (f *folder) sweptAgain(request *Request, event *activity.Event) bool {
	since := event.Time.Sub(request.End())
	return request.Sender == Own && request.HasStart() && since > 15*time.Second && since < earliestRepeat &&
		f.deploying[event.CorrelationID] && f.callers.Of(event) == request.Actor
}

func isOutcome(event *activity.Event) bool {
	return event.Status == activity.Succeeded || event.Status == activity.Failed
}
