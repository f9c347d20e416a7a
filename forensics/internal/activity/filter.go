package activity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/resourceid"
)

// Watch is the resources that other evidence names. Changes to them, to their
// children and to their parents are kept. The zero value watches nothing.
type Watch struct {
	// ids is true for a resource that was named, and false for a parent of one.
	ids map[string]bool
}

// Add watches a resource.
func (w *Watch) Add(id resourceid.ID) {
	if id.IsZero() {
		return
	}
	if w.ids == nil {
		w.ids = map[string]bool{}
	}
	// What a group or a subscription holds is not its child.
	isScope := func(id resourceid.ID) bool { return id.IsGroup() || id.Parent().IsZero() }
	w.ids[id.Key()] = !isScope(id)
	for id = id.Parent(); !id.IsZero() && !isScope(id); id = id.Parent() {
		if _, ok := w.ids[id.Key()]; !ok {
			w.ids[id.Key()] = false
		}
	}
}

func (w *Watch) covers(id string) bool {
	if len(w.ids) == 0 {
		return false
	}
	key := strings.TrimRight(strings.ToLower(id), "/")
	if _, ok := w.ids[key]; ok {
		return true
	}
	for end := strings.LastIndexByte(key, '/'); end > 0; end = strings.LastIndexByte(key, '/') {
		if key = key[:end]; w.ids[key] {
			return true
		}
	}
	return false
}

// maxParents bounds how many resources' latest writes are held.
const maxParents = 10_000

// latestWrites holds, by resource, the newest write and its twins from other exports.
type latestWrites map[string][]Event

func (l latestWrites) add(e Event) {
	key := e.Resource.Key()
	l[key] = append(l[key], e)
	newest := slices.MaxFunc(l[key], func(a, b Event) int { return compareEvents(&a, &b) })
	l[key] = slices.DeleteFunc(l[key], func(held Event) bool { return !sameMoment(&held, &newest) })
	const mostTwins = 8
	if len(l[key]) > mostTwins {
		slices.SortFunc(l[key], func(a, b Event) int { return compareEvents(&b, &a) })
		l[key] = l[key][:mostTwins]
	}
	if len(l) > 2*maxParents {
		l.trim()
	}
}

// supersedes reports whether a write at that moment is too old to be worth decoding.
func (l latestWrites) supersedes(key string, moment time.Time) bool {
	held := l[key]
	return len(held) > 0 && held[0].Time.Sub(moment) > time.Minute
}

// trim forgets the resources that were written longest ago.
func (l latestWrites) trim() {
	if len(l) <= maxParents {
		return
	}
	newestFirst := slices.SortedFunc(maps.Keys(l), func(a, b string) int {
		return cmp.Or(l[b][0].Time.Truncate(time.Minute).Compare(l[a][0].Time.Truncate(time.Minute)), cmp.Compare(a, b))
	})
	for _, key := range newestFirst[maxParents:] {
		delete(l, key)
	}
}
