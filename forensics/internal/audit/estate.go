package audit

import (
	"maps"
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// estate is what stands now, as far as the evidence shows.
type estate struct {
	// byGroup holds each group's resources in order of id. A group that no list or state shows has no entry.
	byGroup map[string][]resourceid.ID
	// owned holds the keys of the resources that another one manages.
	owned map[string]bool
	// locks holds the locked scopes of each subscription.
	locks       map[string][]resourceid.ID
	hasLockList bool
	// records holds each scope's deployment history, oldest first, with one run of each name.
	records map[string][]*attribution.Run
	// managed caches deploymentsInState.
	managed map[string][]terraform.Resource
	// goneAt is when each resource that was not made again was deleted.
	goneAt map[string]time.Time
}

func newEstate(set *evidence.Set, analysis *attribution.Analysis) *estate {
	e := &estate{
		byGroup: map[string][]resourceid.ID{}, owned: map[string]bool{}, locks: map[string][]resourceid.ID{},
		records: map[string][]*attribution.Run{}, goneAt: map[string]time.Time{},
		hasLockList: slices.ContainsFunc(set.Sources, func(source result.Source) bool { return source.Kind == arm.KindLocks }),
	}
	for _, d := range analysis.Deletions {
		if d.Outcome == result.OutcomeDeleted && !d.Recreated {
			e.goneAt[d.Resource.Key()] = d.Time
		}
	}
	e.learnLists(set)
	for _, known := range analysis.Estate.All() {
		group := known.ID.Group().Key()
		switch {
		case e.isGone(known.ID):
			e.byGroup[group] = slices.Grow(e.byGroup[group], 1)
		case known.ID.Is(arm.LockType):
			e.lock(known.ID.Parent())
		case !known.ID.IsGroup() && !known.ID.Is(arm.DeploymentType):
			e.byGroup[group] = append(e.byGroup[group], known.ID)
		}
	}
	for _, lock := range set.ARM.Locks {
		if !e.isGone(lock.ID) {
			e.lock(lock.Scope)
		}
	}
	latest := map[string]*attribution.Run{}
	for _, run := range analysis.Runs {
		if run.Kind == history.Deployment && run.Record != nil && !e.wentAfter(run.ID.Group(), run.Start) {
			latest[run.ID.Key()] = run
		}
	}
	for _, run := range analysis.Runs {
		if latest[run.ID.Key()] == run {
			e.records[run.ID.Parent().Key()] = append(e.records[run.ID.Parent().Key()], run)
		}
	}
	return e
}

func (e *estate) learnLists(set *evidence.Set) {
	for _, inventory := range set.ARM.Inventories {
		for _, resource := range inventory.Resources {
			key := resource.ID.Key()
			if !resource.ManagedBy.IsZero() {
				e.owned[key] = true
			}
			// A collection lists what is there now; a saved list may be from before the delete.
			if at, isGone := e.goneAt[key]; isGone && (!inventory.Scope.IsZero() || resource.Created.After(at)) {
				delete(e.goneAt, key)
				delete(e.goneAt, resource.ID.Group().Key())
			}
		}
	}
}

func (e *estate) isGone(id resourceid.ID) bool {
	_, isGone := e.goneAt[id.Key()]
	return isGone
}

func (e *estate) wentAfter(id resourceid.ID, moment time.Time) bool {
	return e.goneAt[id.Key()].After(moment)
}

func (e *estate) lock(scope resourceid.ID) {
	e.locks[scope.Subscription()] = append(e.locks[scope.Subscription()], scope)
}

func (e *estate) isLocked(id resourceid.ID) bool {
	return slices.ContainsFunc(e.locks[id.Subscription()], func(scope resourceid.ID) bool { return protects(scope, id) })
}

// protects reports whether a lock on scope stops a delete of id: one on a child stops its parent's too.
func protects(scope, id resourceid.ID) bool {
	return id.Equal(scope) || id.Under(scope) || scope.Under(id)
}

// histories returns each scope's records, in order of scope.
func (e *estate) histories() [][]*attribution.Run {
	return each(slices.Sorted(maps.Keys(e.records)), func(scope string) []*attribution.Run { return e.records[scope] })
}

// forecast is what a Complete-mode run would do to a group.
type forecast struct {
	// taken would be deleted, doubtful may be, and locked would be but for a lock.
	taken, doubtful, locked []resourceid.ID
	// blind is true when nothing shows what the group holds.
	blind bool
}

// declarer reports whether a template deploys a resource, and whether that is known.
type declarer func(resourceid.ID) (declared, known bool)

// sweep works out what running any one of some templates would take from a group.
func (e *estate) sweep(group resourceid.ID, templates ...declarer) forecast {
	held, isListed := e.byGroup[group.Key()]
	f := forecast{blind: !isListed}
	for _, id := range held {
		deletes, typeKnown := catalog.CompleteModeDeletes(id.Type())
		isLeftOut, mayBeLeftOut := false, false
		for _, declares := range templates {
			declared, known := declares(id)
			isLeftOut, mayBeLeftOut = isLeftOut || known && !declared, mayBeLeftOut || !known || !declared
		}
		switch {
		case typeKnown && !deletes || !mayBeLeftOut:
		case e.isLocked(id):
			f.locked = append(f.locked, id)
		case isLeftOut && typeKnown && !e.owned[id.Key()]:
			f.taken = append(f.taken, id)
		default:
			f.doubtful = append(f.doubtful, id)
		}
	}
	return f
}

// sentence says what the forecast is, of a subject such as "Its next run".
func (f forecast) sentence(subject string) string {
	text := subject + " would delete nothing that the evidence shows there."
	switch {
	case f.blind:
		return "No resource list or state at hand shows what is there to lose."
	case len(f.taken) > 0:
		text = subject + " would delete " + phrase.Count(len(f.taken), "resource") + ": " + namesOf(dataFirst(f.taken)) + "."
		if len(f.doubtful) > 0 {
			text += " It may also delete " + namesOf(dataFirst(f.doubtful)) + "."
		}
	case len(f.doubtful) > 0:
		text = subject + " may delete " + phrase.Count(len(f.doubtful), "resource") + ", which the evidence cannot settle: " + namesOf(dataFirst(f.doubtful)) + "."
	}
	if len(f.locked) > 0 {
		text += " Only a lock keeps " + namesOf(dataFirst(f.locked)) + "."
	}
	return text
}

func (f forecast) atRisk() []resourceid.ID { return dataFirst(slices.Concat(f.taken, f.doubtful)) }

func isData(id resourceid.ID) bool { return catalog.HoldsData(id.Type()) }

func dataFirst(ids []resourceid.ID) []resourceid.ID {
	data, others := split(ids, isData)
	return append(data, others...)
}
