package report

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/result"
)

// terminalSteps is the most resources that the text format names under one step.
const terminalSteps = 8

var prospectWords = map[result.Prospect]string{
	result.ProspectRecoverable: "Recoverable", result.ProspectConditional: "May be recoverable", result.ProspectExpired: "Past the deadline",
	result.ProspectPurged: "Purged", result.ProspectNone: "No way back", result.ProspectUnknown: "No known way back", result.ProspectRestored: "Back",
}

var reapplyOrder = []result.Reapply{
	result.ReapplyEmpty, result.ReapplyNameHeld, result.ReapplyUnmanaged, result.ReapplyWithOwner, result.ReapplyRemoved, result.ReapplyRebuilds, result.ReapplyDone, result.ReapplyUnknown,
}

var reapplyWords = map[result.Reapply]string{
	result.ReapplyEmpty:     "Rebuilds empty, without the data",
	result.ReapplyNameHeld:  "Meets the soft-deleted copy, and either recovers it or fails",
	result.ReapplyUnmanaged: "Does not rebuild, since Terraform never managed it",
	result.ReapplyWithOwner: "Rebuilds only if its parent, owner or template makes it",
	result.ReapplyRemoved:   "Does not rebuild, since the configuration no longer has it",
	result.ReapplyRebuilds:  "Rebuilds from the configuration",
	result.ReapplyDone:      "Already made again, which restores no data",
	result.ReapplyUnknown:   "Not known",
}

// recovery adds the ways back, in the order in which to take them.
func (d *document) recovery(r *result.Result) { d.recoveryUpTo(r, terminalSteps) }

// recoveryUpTo names at most so many resources under each step.
func (d *document) recoveryUpTo(r *result.Result, most int) {
	if len(r.Recovery) == 0 {
		return
	}
	d.heading("Recovery")
	d.paragraph(plain(progress(r)))
	followers := map[string]int{}
	for _, step := range r.Recovery {
		if step.WithParent {
			followers[step.After]++
		}
	}
	isLeft := func(step *result.Recovery) bool {
		return step.Status != result.StatusBack && step.Need != result.NeedNothing
	}
	if open := stepsWhere(r, func(s *result.Recovery) bool { return isLeft(s) && isStep(s) }); len(open) > 0 {
		d.paragraph(plain("In this order, and before any re-apply. Time left is counted from "+minuteStamp(r.Now)+" UTC; "), mono("--output recover.sh"), plain(" writes the steps as a script."))
		d.add(list{numbered: true, items: stepItems(r, open, followers, most)})
	}
	d.outcomes("What may be gone for good", most, stepsWhere(r, func(s *result.Recovery) bool {
		hasNoWayBack := !isStep(s) && !s.WithParent
		return isLeft(s) && s.Need != result.NeedRebuild && hasNoWayBack
	}))
	d.reapply(stepsWhere(r, isLeft), most)
	d.outcomes("What is back", most, stepsWhere(r, func(s *result.Recovery) bool { return s.Status == result.StatusBack && s.Need != result.NeedNothing }))
	d.meantToGo(r, followers, most)
	if slices.ContainsFunc(r.Recovery, func(step result.Recovery) bool { return step.Terraform != nil }) {
		d.paragraph(strong("Before the next apply,"), plain(" follow what "), mono("--output recover.tf"), plain(" writes. It imports what you restored, and keeps a restored disk, database or machine from being replaced."))
	}
}

func stepsWhere(r *result.Result, isWanted func(*result.Recovery) bool) []*result.Recovery {
	var steps []*result.Recovery
	for i := range r.Recovery {
		if isWanted(&r.Recovery[i]) {
			steps = append(steps, &r.Recovery[i])
		}
	}
	return steps
}

const noWayBack = "no-way-back"

// leftToDo keeps what cannot be rescued out of the count of what should be.
func leftToDo(step *result.Recovery) string {
	if step.Need == result.NeedRescue && !step.Prospect.Open() {
		return noWayBack
	}
	return string(step.Need)
}

// progress counts what is back and what is left, and gives the next deadline. It is "" for a result that has no statuses.
func progress(r *result.Result) string {
	wanted := stepsWhere(r, func(s *result.Recovery) bool { return s.Status != "" && s.Need != result.NeedNothing })
	if len(wanted) == 0 {
		return ""
	}
	counts := map[string]int{}
	var next *result.Recovery
	for _, step := range wanted {
		if isLeft := step.Status == result.StatusMissing || step.Status == result.StatusRestorable; isLeft {
			counts[leftToDo(step)]++
		}
		counts[string(step.Status)]++
		hasDeadline := step.Prospect.Open() && step.Deadline != nil
		if hasDeadline && (next == nil || step.Deadline.Before(*next.Deadline)) {
			next = step
		}
	}
	text := "Back: " + number(counts[string(result.StatusBack)]) + " of " + number(len(wanted)) + "."
	for _, part := range [][2]string{
		{string(result.NeedRescue), "To rescue"}, {string(result.StatusRestorable), "Of those, listed by Azure"}, {noWayBack, "With no known way back"},
		{string(result.NeedRebuild), "Only to rebuild"},
		{string(result.StatusForfeited), "Forfeited"}, {string(result.StatusPurged), "Purged"},
	} {
		if counts[part[0]] > 0 {
			text += " " + part[1] + ": " + number(counts[part[0]]) + "."
		}
	}
	if next != nil {
		text += " Next deadline: " + minuteStamp(*next.Deadline) + " UTC, for " + shortName(next.ResourceID) + "."
	}
	return text
}

// standing says in a few words where a resource stands.
func standing(step *result.Recovery) string {
	switch {
	case step.Status == result.StatusBack:
		return "Back"
	case step.Status == result.StatusForfeited && step.Prospect != result.ProspectExpired:
		return "Forfeited"
	}
	return prospectWords[step.Prospect]
}

// outcomes lists resources that have no step of their own, by where they stand and why.
func (d *document) outcomes(title string, most int, steps []*result.Recovery) {
	var items []item
	for _, alike := range groupBy(steps, func(s *result.Recovery) [2]string { return [2]string{standing(s), s.How} }) {
		entry := item{lead: line{strong(standing(alike[0]) + " (" + number(len(alike)) + ": " + typesOf(alike) + ")."), plain(" " + alike[0].How)}}
		entry.details = []line{recoveryNames(alike, most)}
		// What was restored is as it was, and what was simply rebuilt is as the configuration says.
		if alike[0].Prospect != result.ProspectRestored && alike[0].Need == result.NeedRescue {
			entry.was(alike, most)
		}
		if alike[0].Status != result.StatusBack {
			entry.source(alike)
		}
		entry.code = commandsOf(alike[:min(len(alike), most)], most)
		items = append(items, entry)
	}
	if len(items) > 0 {
		d.subheading(title)
		d.list(items...)
	}
}

func (d *document) meantToGo(r *result.Result, followers map[string]int, most int) {
	meant := stepsWhere(r, func(s *result.Recovery) bool { return s.Need == result.NeedNothing })
	if len(meant) == 0 {
		return
	}
	d.subheading("What was meant to go")
	d.paragraph(append(line{plain("A plan showed it, or Azure cleaned it up (" + number(len(meant)) + "): ")}, recoveryNames(meant, most)...)...)
	if open := slices.DeleteFunc(meant, func(s *result.Recovery) bool { return !isStep(s) }); len(open) > 0 {
		d.paragraph(plain("If that was a mistake:"))
		d.list(stepItems(r, open, followers, most)...)
	}
}

func (d *document) reapply(left []*result.Recovery, most int) {
	byFate := map[result.Reapply][]*result.Recovery{}
	for _, step := range left {
		byFate[step.Reapply] = append(byFate[step.Reapply], step)
	}
	isWorthShowing := len(byFate[result.ReapplyUnknown]) < len(left) || slices.ContainsFunc(left, isOnlyToRebuild)
	var items []item
	for _, fate := range reapplyOrder {
		if steps := byFate[fate]; len(steps) > 0 {
			entry := item{lead: append(line{strong(reapplyWords[fate] + " (" + number(len(steps)) + "):"), plain(" ")}, recoveryNames(steps, most)...)}
			if fate == result.ReapplyUnmanaged || fate == result.ReapplyUnknown {
				entry.was(slices.DeleteFunc(steps, func(s *result.Recovery) bool { return !isOnlyToRebuild(s) }), most)
			}
			items = append(items, entry)
		}
	}
	if isWorthShowing {
		d.subheading("What a re-apply does")
		d.list(items...)
	}
}

func isOnlyToRebuild(step *result.Recovery) bool { return step.Need == result.NeedRebuild }

func recoveryNames(steps []*result.Recovery, most int) line {
	var names line
	for i, step := range steps {
		if i == most {
			return append(names, plain(" and "+number(len(steps)-most)+" more"))
		}
		if i > 0 {
			names = append(names, plain(", "))
		}
		names = append(names, mono(shortName(step.ResourceID)))
	}
	return names
}

// A recoveryIndex finds the step that answers a deletion.
type recoveryIndex map[lossKey]*result.Recovery

type lossKey struct {
	id   string
	time int64
}

func indexRecovery(r *result.Result) recoveryIndex {
	index := make(recoveryIndex, len(r.Recovery))
	for i := range r.Recovery {
		step := &r.Recovery[i]
		index[lossKey{step.ResourceID, valueOf(step.DeletedAt).UnixMicro()}] = step
	}
	return index
}

func (index recoveryIndex) of(d *result.Deletion) result.Recovery {
	return valueOf(index[lossKey{d.ResourceID, valueOf(d.Time).UnixMicro()}])
}
