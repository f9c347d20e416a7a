package recovery

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

// Stages of the plan. Which vault encrypts what is rarely in the evidence, and
// recovering one takes a minute, so every vault goes before the rest.
const (
	stageGroups = iota
	stageVaults
	stageOpen
	stageClosed
)

// inOrder takes losses with parents first, and keeps each child behind its parent.
func inOrder(losses []*loss) []result.Recovery {
	type place struct {
		stage    int
		deadline *time.Time
		// dataLast is 0 for what holds data.
		dataLast, index int
	}
	for _, l := range losses {
		for parent := l.after; parent != nil && l.step.Prospect.Open(); parent = parent.after {
			parent.needed = parent.id.IsGroup() && !parent.deletion.Recreated
		}
	}
	places := make([]place, len(losses))
	for i, l := range losses {
		lead := l
		for lead.step.Prospect.Open() && lead.after != nil && lead.after.step.Prospect.Open() {
			lead = lead.after
		}
		at := place{stage: stageClosed, dataLast: 1, index: i}
		switch {
		case lead.needed:
			at.stage = stageGroups
		case lead.step.Prospect.Open() && lead.way.ComesFirst:
			at.stage, at.deadline = stageVaults, lead.step.Deadline
		case lead.step.Prospect.Open():
			at.stage, at.deadline = stageOpen, lead.step.Deadline
		}
		if lead.step.HoldsData {
			at.dataLast = 0
		}
		places[i] = at
	}
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(a.stage-b.stage, compareTimes(a.deadline, b.deadline), a.dataLast-b.dataLast, a.index-b.index)
	})
	steps := make([]result.Recovery, len(places))
	for i, at := range places {
		l := losses[at.index]
		if l.id.IsGroup() && !l.needed {
			l.step.Arguments, l.step.Command = nil, ""
		}
		steps[i] = l.step
	}
	return steps
}

// compareTimes puts a time that is not known last.
func compareTimes(a, b *time.Time) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return a.Compare(*b)
}

func duration(d time.Duration) string {
	if d <= 2*day {
		return fmt.Sprintf("%d hours", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}
