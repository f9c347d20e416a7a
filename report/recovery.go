package report

import (
	"slices"
	"strings"
	"time"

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
			counts[string(step.Need)]++
		}
		counts[string(step.Status)]++
		hasDeadline := step.Prospect.Open() && step.Deadline != nil
		if hasDeadline && (next == nil || step.Deadline.Before(*next.Deadline)) {
			next = step
		}
	}
	text := "Back: " + number(counts[string(result.StatusBack)]) + " of " + number(len(wanted)) + "."
	for _, part := range [][2]string{
		{string(result.NeedRescue), "To rescue"}, {string(result.StatusRestorable), "Of those, listed by Azure"}, {string(result.NeedRebuild), "Only to rebuild"},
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

func stepItems(r *result.Result, steps []*result.Recovery, followers map[string]int, most int) []item {
	var items []item
	for _, alike := range groupBy(steps, func(s *result.Recovery) [3]string { return [3]string{strings.ToLower(s.ResourceType), s.How, s.Window} }) {
		items = append(items, recoveryItem(r, alike, followers, most))
	}
	return items
}

// commandsOf joins the commands of some steps, each once, with at most so many of those that follow.
func commandsOf(steps []*result.Recovery, most int) code {
	var first, own, then []string
	for _, step := range steps {
		for _, command := range step.First {
			if !slices.Contains(first, command.Command) {
				first = append(first, command.Command)
			}
		}
		if step.Command != "" {
			own = append(own, step.Command)
		}
		for _, command := range step.Then {
			then = append(then, command.Command)
		}
	}
	if len(then) > most {
		then = append(then[:most], "# and "+number(len(then)-most)+" more, which the script has")
	}
	return code{"sh", strings.Join(slices.Concat(first, slices.Compact(own), then), "\n")}
}

func typesOf(steps []*result.Recovery) string {
	const mostTypes = 2
	var types []string
	for _, alike := range groupBy(steps, func(s *result.Recovery) string { return strings.ToLower(s.ResourceType) }) {
		types = append(types, shortType(alike[0].ResourceType))
	}
	if len(types) > mostTypes {
		return count(len(types), "type")
	}
	return strings.Join(types, ", ")
}

// isStep is whether there is something to do, as for a group that must be made again.
func isStep(step *result.Recovery) bool {
	return !step.WithParent && (step.Prospect.Open() || step.Command != "")
}

func recoveryItem(r *result.Result, alike []*result.Recovery, followers map[string]int, most int) item {
	first := alike[0]
	entry := item{lead: line{strong(shortType(first.ResourceType) + "."), plain(" " + first.How)}}
	shown := alike[:min(len(alike), most)]
	// Deadlines on the same day are given once, by the earliest.
	for _, together := range groupBy(shown, func(s *result.Recovery) [2]string {
		return [2]string{string(s.Prospect), valueOf(s.Deadline).Format(time.DateOnly)}
	}) {
		entry.details = append(entry.details, deadlineLine(r.Now, together, followers))
	}
	if rest := len(alike) - len(shown); rest > 0 {
		entry.detail("", number(rest)+" more, which the script lists")
	}
	if !first.Prospect.Open() {
		entry.was(shown, most)
	}
	entry.source(alike)
	entry.code = commandsOf(shown, most)
	return entry
}

func deadlineLine(now time.Time, together []*result.Recovery, followers map[string]int) line {
	var text line
	earliest := slices.MinFunc(together, func(a, b *result.Recovery) int { return valueOf(a.Deadline).Compare(valueOf(b.Deadline)) })
	if earliest.Prospect.Open() {
		text = line{plain(prospectWords[earliest.Prospect] + deadlineNote(*earliest))}
		if earliest.Deadline != nil {
			left := timeLeft(now, *earliest.Deadline)
			left.text += " left"
			text = append(text, plain(", "), left)
		}
		text = append(text, plain(": "))
	}
	for i, step := range together {
		if i > 0 {
			text = append(text, plain(", "))
		}
		text = append(text, mono(shortName(step.ResourceID)))
		if n := followers[step.ResourceID]; n > 0 {
			text = append(text, faint(" (and "+number(n)+" under it)"))
		}
	}
	return text
}

// source cites the page that all the steps rest on, if there is one.
func (i *item) source(alike []*result.Recovery) {
	for _, step := range alike {
		if step.Source == "" || step.Source != alike[0].Source {
			return
		}
	}
	i.details = append(i.details, line{faint("Source: "), {alike[0].Source, styleLink}})
}

func deadlineNote(step result.Recovery) string {
	switch {
	case step.Deadline != nil && step.Prospect.Open():
		return " until " + minuteStamp(*step.Deadline) + " UTC"
	case step.Deadline != nil:
		return " of " + minuteStamp(*step.Deadline) + " UTC"
	case step.Window != "":
		return " for " + step.Window
	}
	return ""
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
