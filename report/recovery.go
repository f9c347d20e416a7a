package report

import (
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// terminalSteps is the most resources that the text format names under one step.
const terminalSteps = 8

var prospectWords = map[result.Prospect]string{
	result.ProspectRecoverable: "Recoverable", result.ProspectConditional: "May be recoverable", result.ProspectExpired: "Past the deadline",
	result.ProspectPurged: "Purged", result.ProspectNone: "No way back", result.ProspectUnknown: "Not known",
}

var reapplyOrder = []result.Reapply{result.ReapplyEmpty, result.ReapplyUnmanaged, result.ReapplyWithOwner, result.ReapplyRemoved, result.ReapplyRebuilds, result.ReapplyDone}

var reapplyWords = map[result.Reapply]string{
	result.ReapplyEmpty:     "Rebuilds empty, without the data",
	result.ReapplyUnmanaged: "Does not rebuild, since Terraform never managed it",
	result.ReapplyWithOwner: "Rebuilds only if its parent, owner or template makes it",
	result.ReapplyRemoved:   "Does not rebuild, since the configuration no longer has it",
	result.ReapplyRebuilds:  "Rebuilds from the configuration",
	result.ReapplyDone:      "Already made again, which restores no data",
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
		d.subheading("What has no known way back")
		var items []item
		for _, alike := range groupBy(closed, func(s *result.Recovery) [2]string { return [2]string{string(s.Prospect), s.How} }) {
			entry := item{lead: line{strong(prospectWords[alike[0].Prospect] + " (" + number(len(alike)) + "):"), plain(" " + recoveryNames(alike, most))}}
			entry.detail("", alike[0].How)
			entry.source(alike)
			items = append(items, entry)
		}
		d.list(items...)
	}
	d.reapply(r, most)
}

// isStep is whether there is something to do, as for a group that must be made again.
func isStep(step *result.Recovery) bool {
	return !step.WithParent && (step.Prospect.Open() || step.Command != "")
}

func recoveryItem(r *result.Result, alike []*result.Recovery, followers map[string]int, most int) item {
	first := alike[0]
	entry := item{lead: line{strong(shortType(first.ResourceType) + "."), plain(" " + first.How)}}
	var commands []string
	shown := alike[:min(len(alike), most)]
	for _, step := range shown {
		about := line{mono(shortName(step.ResourceID))}
		if step.Prospect.Open() {
			about = append(about, plain(": "+strings.ToLower(prospectWords[step.Prospect])+deadlineNote(*step)))
		}
		if step.Prospect.Open() && step.Deadline != nil {
			left := timeLeft(r.Now, *step.Deadline)
			left.text += " left"
			about = append(about, plain(", "), left)
		}
		if n := followers[step.ResourceID]; n > 0 {
			about = append(about, faint(" (with "+number(n)+" under it)"))
		}
		entry.details = append(entry.details, about)
		if step.Command != "" && (len(commands) == 0 || commands[len(commands)-1] != step.Command) {
			commands = append(commands, step.Command)
		}
	}
	if rest := len(alike) - len(shown); rest > 0 {
		entry.detail("", number(rest)+" more, which the script lists")
	}
	entry.source(alike)
	entry.code = code{"sh", strings.Join(commands, "\n")}
	return entry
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
			items = append(items, item{lead: line{strong(reapplyWords[fate] + " (" + number(len(steps)) + "):"), plain(" " + recoveryNames(steps, most))}})
		}
	}
	if len(items) == 0 {
		return
	}
	if steps := byFate[result.ReapplyUnknown]; len(steps) > 0 {
		items = append(items, item{lead: line{strong("Not known (" + number(len(steps)) + "):"), plain(" " + recoveryNames(steps, most))}})
	}
	d.subheading("What a re-apply does")
	d.list(items...)
}

func recoveryNames(steps []*result.Recovery, most int) string {
	names := make([]string, min(len(steps), most))
	for i := range names {
		names[i] = shortName(steps[i].ResourceID)
	}
	if rest := len(steps) - len(names); rest > 0 {
		return strings.Join(names, ", ") + " and " + number(rest) + " more"
	}
	return strings.Join(names, ", ")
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
