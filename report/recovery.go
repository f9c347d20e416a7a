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
	result.ProspectPurged: "Purged", result.ProspectNone: "No way back", result.ProspectUnknown: "No known way back",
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
	var open, closed []*result.Recovery
	followers := map[string]int{}
	for i := range r.Recovery {
		switch step := &r.Recovery[i]; {
		case step.WithParent:
			followers[step.After]++
		case isStep(step):
			open = append(open, step)
		default:
			closed = append(closed, step)
		}
	}
	if len(open) > 0 {
		d.paragraph(plain("In this order, and before any re-apply. Time left is counted from "+minuteStamp(r.Now)+" UTC; "), mono("--output recover.sh"), plain(" writes the steps as a script."))
		steps := list{numbered: true}
		for _, alike := range groupBy(open, func(s *result.Recovery) [3]string { return [3]string{strings.ToLower(s.ResourceType), s.How, s.Window} }) {
			steps.items = append(steps.items, recoveryItem(r, alike, followers, most))
		}
		d.add(steps)
	}
	if len(closed) > 0 {
		d.subheading("What may be gone for good")
		var items []item
		for _, alike := range groupBy(closed, func(s *result.Recovery) [2]string { return [2]string{string(s.Prospect), s.How} }) {
			entry := item{lead: line{strong(prospectWords[alike[0].Prospect] + " (" + number(len(alike)) + ": " + typesOf(alike) + ")."), plain(" " + alike[0].How)}}
			entry.details = []line{recoveryNames(alike, most)}
			entry.source(alike)
			items = append(items, entry)
		}
		d.list(items...)
	}
	d.reapply(r, most)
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
	entry.source(alike)
	var commands []string
	for _, step := range shown {
		if step.Command != "" {
			commands = append(commands, step.Command)
		}
	}
	entry.code = code{"sh", strings.Join(slices.Compact(commands), "\n")}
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

func (d *document) reapply(r *result.Result, most int) {
	byFate := map[result.Reapply][]*result.Recovery{}
	for i := range r.Recovery {
		byFate[r.Recovery[i].Reapply] = append(byFate[r.Recovery[i].Reapply], &r.Recovery[i])
	}
	var items []item
	for _, fate := range reapplyOrder {
		if steps := byFate[fate]; len(steps) > 0 {
			items = append(items, item{lead: append(line{strong(reapplyWords[fate] + " (" + number(len(steps)) + "):"), plain(" ")}, recoveryNames(steps, most)...)})
		}
	}
	if len(byFate[result.ReapplyUnknown]) < len(r.Recovery) {
		d.subheading("What a re-apply does")
		d.list(items...)
	}
}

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
