package report

import (
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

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
