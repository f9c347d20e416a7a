// Package identity works out which of the log's names, object ids and
// application ids belong to one caller.
package identity

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/activity"
)

// Actor is one caller, however an export spells it. The zero Actor is not known.
type Actor string

// Directory maps every spelling seen to its Actor.
type Directory struct {
	actors  map[string]Actor
	callers map[Actor]string
}

// NewDirectory learns from the events that carry several spellings at once.
func NewDirectory(events []activity.Event) *Directory {
	d := &Directory{actors: map[string]Actor{}, callers: map[Actor]string{}}
	type spellings struct{ caller, name, app, object string }
	seen := map[spellings]bool{}
	var plain []string
	for i := range events {
		event := &events[i]
		these := spellings{event.Caller, event.CallerName, event.AppID, event.ObjectID}
		if seen[these] {
			continue
		}
		seen[these] = true
		caller := strings.ToLower(event.Caller)
		if event.ObjectID == "" {
			plain = append(plain, cmp.Or(event.Caller, event.AppID))
			continue
		}
		actor := Actor(event.ObjectID)
		d.learn(actor, cmp.Or(event.Caller, event.ObjectID), caller, event.ObjectID, strings.ToLower(event.CallerName))
		// A person's application id is the tool they used, which everyone shares.
		if !IsPerson(caller) {
			d.learn(actor, "", event.AppID)
		}
	}
	for _, caller := range plain {
		if lower := strings.ToLower(caller); lower != "" && d.actors[lower] == "" {
			d.learn(Actor(lower), caller, lower)
		}
	}
	return d
}

func (d *Directory) learn(actor Actor, shown string, spellings ...string) {
	if d.callers[actor] == "" {
		d.callers[actor] = shown
	}
	for _, spelling := range spellings {
		if spelling != "" && d.actors[spelling] == "" {
			d.actors[spelling] = actor
		}
	}
}

// Of returns the caller of an event.
func (d *Directory) Of(event *activity.Event) Actor {
	if event.ObjectID != "" {
		return Actor(event.ObjectID)
	}
	return d.Find(cmp.Or(event.Caller, event.AppID))
}

// Find returns the caller with this object id, application id or name.
func (d *Directory) Find(spelling string) Actor {
	return d.actors[strings.ToLower(strings.TrimSpace(spelling))]
}

// Name returns how the log shows an actor.
func (d *Directory) Name(actor Actor) string { return d.callers[actor] }

// Names lists every caller, sorted.
func (d *Directory) Names() []string {
	return slices.Compact(slices.Sorted(maps.Values(d.callers)))
}

// IsPerson reports whether a caller is a user's sign-in name.
func IsPerson(caller string) bool { return strings.Contains(caller, "@") }

var serviceName = regexp.MustCompile(`(?i)^(?:azurecontainerservice|(?:microsoft|windows azure|azure)[ .].*|.* resource provider)$`)

// IsService reports whether a caller is one of Azure's own services. Only the
// portal's export names them; elsewhere they are ids like any other.
func IsService(caller string) bool { return !IsPerson(caller) && serviceName.MatchString(caller) }
