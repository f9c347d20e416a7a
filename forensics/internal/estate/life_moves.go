package estate

import (
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// Move is one move of resources out of a group. It changes their ids, and ends none of them.
type Move struct {
	// Event is its success, or its start when the log has no outcome.
	Event *activity.Event
	// Request names what was moved. It is nil when the export does not hold it.
	Request *activity.MoveRequest
}

// movesIn returns the moves that did not fail, oldest first, by the group that they left.
func movesIn(events []activity.Event) map[string][]Move {
	type request struct{ group, correlation string }
	var order []request
	moves := map[request]*Move{}
	for i := range events {
		event := &events[i]
		if event.Verb != activity.Move {
			continue
		}
		key := request{event.Resource.Group().Key(), event.CorrelationID}
		if moves[key] == nil {
			moves[key], order = &Move{Event: event}, append(order, key)
		}
		if event.Moved != nil {
			moves[key].Request = event.Moved
		}
		isOutcome := event.Status == activity.Succeeded || event.Status == activity.Failed
		if isOutcome && moves[key].Event.Status != activity.Succeeded {
			moves[key].Event = event
		}
	}
	byGroup := map[string][]Move{}
	for _, key := range order {
		if moves[key].Event.Status != activity.Failed {
			byGroup[key.group] = append(byGroup[key.group], *moves[key])
		}
	}
	return byGroup
}

// MoveOf returns a move between two moments that may have taken a resource out of its group, or nil.
// It is certain when the request names the resource, or a list has one of that type and name in another group.
func (e *Estate) MoveOf(id resourceid.ID, after, before time.Time) (found *Move, certain bool) {
	top := id
	for !top.IsZero() && !top.IsTopLevel() {
		top = top.Parent()
	}
	for _, move := range e.Timeline.moves[top.Group().Key()] {
		switch {
		case move.Event.Time.Before(after) || move.Event.Time.After(before):
		case move.Request == nil:
			found = &move
		case slices.ContainsFunc(move.Request.Resources, top.Equal):
			return &move, true
		}
	}
	return found, found != nil && e.isListedElsewhere(top)
}

func (e *Estate) isListedElsewhere(top resourceid.ID) bool {
	path := strings.TrimPrefix(top.Key(), top.Group().Key())
	for _, groups := range e.groups {
		for _, group := range groups {
			if other := e.byKey[group.ID.Key()+path]; other != nil && !other.ID.Equal(top) && other.Listed() {
				return true
			}
		}
	}
	return false
}
