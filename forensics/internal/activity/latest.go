package activity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// maxParents bounds how many resources' latest writes are held.
const maxParents = 10_000

// latestWrites holds the newest write of each resource that keeps a list of children inline.
// In an archive every write is the newest so far, so they are copied and decoded only at the end.
type latestWrites struct {
	mutex sync.Mutex
	held  map[writeKey]*heldWrite
}

// writeKey tells shapes apart, so that each adds what it knows of a write.
type writeKey struct{ id, kind string }

type heldWrite struct {
	sifted
	// text is what the record's values point into.
	text []byte
}

// compare orders writes by time, and those of one moment by place, so that the order of reading plays no part.
func (s *sifted) compare(other *sifted) int {
	if order := s.stamp.Time.Compare(other.stamp.Time); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(other.place.File, s.place.File), cmp.Compare(other.place.Record, s.place.Record))
}

func (l *latestWrites) offer(s *sifted, id string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	held := l.held[writeKey{id, s.kind}]
	switch {
	case held == nil:
		if l.held == nil {
			l.held = map[writeKey]*heldWrite{}
		} else if len(l.held) >= maxParents+maxParents/4 {
			l.trim()
		}
		held = &heldWrite{sifted: sifted{record: new(record)}}
		l.held[writeKey{strings.Clone(id), s.kind}] = held
	case s.compare(&held.sifted) <= 0:
		return
	}
	copied := held.record
	held.sifted, *copied = *s, *s.record
	held.record = copied
	size := 0
	for _, value := range &copied.values {
		size += len(value)
	}
	held.text = slices.Grow(held.text[:0], size)
	for f, value := range &copied.values {
		if start := len(held.text); value != "" {
			held.text = append(held.text, value...)
			copied.values[f] = unsafe.String(&held.text[start], len(value))
		}
	}
}

// trim forgets the resources that were written longest ago.
func (l *latestWrites) trim() {
	if len(l.held) <= maxParents {
		return
	}
	newestFirst := slices.SortedFunc(maps.Keys(l.held), func(a, b writeKey) int { return l.held[b].compare(&l.held[a].sifted) })
	for _, key := range newestFirst[maxParents:] {
		delete(l.held, key)
	}
}

func (l *latestWrites) events(known *vocabulary) []*Event {
	l.trim()
	var events []*Event
	for _, held := range l.held {
		if e := held.event(known); e.Verb == Write {
			events = append(events, e)
		}
	}
	return events
}
