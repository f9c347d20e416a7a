package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/audit/memory"
	"github.com/azforensics/azforensics/forensics/internal/effect"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleLockRemoved = "lock-removed-before-delete"

// justBefore is the longest from a lock's removal to a delete that it made way for.
const justBefore = time.Hour

// findRemovedLocks: a lock was removed, and what it protected was then deleted. It reads the
// memory, because the two can fall to different runs, and in either order.
func (a *audit) findRemovedLocks() {
	if len(a.news.Deletions) == 0 {
		return
	}
	news := map[string][]*deletion{}
	for _, d := range a.news.Deletions {
		news[removal.Key(d.Resource)] = append(news[removal.Key(d.Resource)], d)
	}
	newsOf := func(entry memory.Entry) *deletion {
		ofOne := news[entry.Resource.Key()]
		if at := slices.IndexFunc(ofOne, func(d *deletion) bool { return d.Time.Equal(entry.Time) }); at >= 0 {
			return ofOne[at]
		}
		return nil
	}
	locks := a.memory.Entries(func(key string, _ []memory.Mark) bool {
		return strings.Contains(key, "/"+strings.ToLower(arm.LockType)+"/")
	})
	if len(locks) == 0 {
		return
	}
	entries := a.memory.Entries(func(string, []memory.Mark) bool { return true })
	for _, lock := range locks {
		if lock.Outcome != result.OutcomeDeleted || lock.Hearsay {
			continue
		}
		var freed []resourceid.ID
		var cited []result.Citation
		removed := newsOf(lock)
		for _, entry := range entries {
			if !madeWayFor(lock, entry) || entry.IsEveryday() {
				continue
			}
			switch d := newsOf(entry); {
			case d != nil && !isPlanned(d):
				freed = append(freed, d.Resource)
				if cited == nil {
					cited = a.described[d].Evidence
				}
			case d == nil && removed != nil && !isPlanned(removed):
				freed = append(freed, entry.Resource)
			}
		}
		if removed != nil {
			lock.Resource, cited = removed.Resource, slices.Concat(a.described[removed].Evidence, cited)
		}
		if len(freed) > 0 {
			a.reportRemovedLock(lock, freed, cited)
		}
	}
}

func madeWayFor(lock, entry memory.Entry) bool {
	since := cmp.Or(entry.Start, entry.Time).Sub(cmp.Or(lock.Start, lock.Time))
	return since >= 0 && since <= justBefore && entry.Outcome != result.OutcomeFailed && !entry.Resource.Is(arm.LockType) && effect.LockStops(lock.Resource.Parent(), entry.Resource)
}

func isPlanned(d *deletion) bool {
	return d.Root().Expected()
}

func (a *audit) reportRemovedLock(lock memory.Entry, freed []resourceid.ID, cited []result.Citation) {
	actor := identity.Actor(lock.Caller)
	a.file(result.Finding{
		Rule: ruleLockRemoved, Severity: result.SeverityHigh, ResourceID: lock.Resource.String(), Resources: each(freed, resourceid.ID.String),
		Message: fmt.Sprintf("%s removed the lock %s at %s, and within the hour a delete was sent for what it protected: %s.",
			cmp.Or(a.analysis.Callers.Label(actor), lock.Caller), lock.Resource.Name(), phrase.Clock(lock.Time), namesOf(freed)),
		Remedy: "Check that this was meant, and put the lock back on what is left.", Evidence: slices.Clone(cited),
	}, a.suppressionOf(ruleLockRemoved, actor, freed...))
}
