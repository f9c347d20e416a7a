package activity

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Hole is a time between two exports of a subscription, which neither shows.
type Hole struct {
	Subscription string
	From, To     time.Time
}

// QuietSpell is how long an export, which shows only its first and last event, may be
// silent where it was meant to meet another. A sweep takes little longer.
const QuietSpell = 10 * time.Minute

// stretches holds the span of each export, by subscription. The first is that of all the
// pages and archive blobs together: they are parts of one export, and quiet between them is no hole.
type stretches map[string][]span

func (s stretches) add(x *export) {
	isPart := x.kind == KindDiagnostic || x.kind == KindEventGrid || slices.ContainsFunc(x.pages, func(p page) bool { return p.wrapped })
	for spelled, covered := range x.dates.kept.spans {
		subscription := strings.ToLower(own(spelled))
		if s[subscription] == nil {
			s[subscription] = make([]span, 1)
		}
		if isPart {
			s[subscription][0].add(*covered)
		} else {
			s[subscription] = append(s[subscription], *covered)
		}
	}
}

func (s stretches) holes() (holes []Hole) {
	for _, subscription := range slices.Sorted(maps.Keys(s)) {
		var reached span
		for _, next := range slices.SortedFunc(slices.Values(s[subscription]), func(a, b span) int { return a.first.Compare(b.first) }) {
			if reached.records > 0 && next.first.Sub(reached.last) > QuietSpell {
				holes = append(holes, Hole{subscription, reached.last, next.first})
			}
			if next.records > 0 {
				reached.add(next)
			}
		}
	}
	return holes
}
