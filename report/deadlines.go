package report

import (
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// overviewDeadlines is how many types the table of deadlines holds.
const overviewDeadlines = 4

// openDeadlines gives the steps whose way back is still open, the soonest to close first.
// What was meant to go is left to the recovery section.
func openDeadlines(r *result.Result) (open []*result.Recovery, expired int) {
	for i := range r.Recovery {
		switch step := &r.Recovery[i]; {
		case step.WithParent, step.Need == result.NeedNothing:
		case step.Prospect.Open() && step.Deadline != nil:
			open = append(open, step)
		case step.Prospect == result.ProspectExpired:
			expired++
		}
	}
	slices.SortStableFunc(open, func(a, b *result.Recovery) int { return a.Deadline.Compare(*b.Deadline) })
	return open, expired
}

func (d *document) nearestDeadline(r *result.Result) {
	open, expired := openDeadlines(r)
	if len(open) == 0 {
		if expired > 0 {
			d.add(callout{styleWarn, "Deadline", line{plain("Every known recovery deadline has passed, for " + count(expired, "resource") + ".")}})
		}
		return
	}
	first := open[0]
	text := line{
		timeLeft(r.Now, *first.Deadline), plain(" left to recover "), mono(shortName(first.ResourceID)),
		plain(" (" + shortType(first.ResourceType) + "), until " + minuteStamp(*first.Deadline) + " UTC."),
	}
	if len(open) > 1 {
		text = append(text, plain(" In all, "+count(len(open), "resource")+" have a deadline."))
	}
	d.add(callout{styleWarn, "Nearest deadline", text})
}

// deadlines shows the nearest deadline of each type, so that ten of one cannot hide the next.
func (d *document) deadlines(r *result.Result) {
	open, expired := openDeadlines(r)
	if len(open) == 0 {
		return
	}
	byType := groupBy(open, func(step *result.Recovery) string { return strings.ToLower(step.ResourceType) })
	var rows [][]span
	later := len(open)
	for _, steps := range byType[:min(len(byType), overviewDeadlines)] {
		first, kind := steps[0], shortType(steps[0].ResourceType)
		if len(steps) > 1 {
			kind += ", and " + number(len(steps)-1) + " more"
		}
		later -= len(steps)
		rows = append(rows, []span{
			timeLeft(r.Now, *first.Deadline), {minuteStamp(*first.Deadline), styleTime}, mono(shortName(first.ResourceID)), plain(kind), faint(first.Window),
		})
	}
	d.heading("Recovery deadlines")
	d.table([]string{"Time left", "Until (UTC)", "Resource", "Type", "Window"}, rows)
	rest := []string{"Counted from " + minuteStamp(r.Now) + " UTC."}
	if later > 0 {
		rest = append(rest, "With later deadlines: "+count(later, "resource")+".")
	}
	if expired > 0 {
		rest = append(rest, "Already past the deadline: "+count(expired, "resource")+".")
	}
	d.paragraph(faint(strings.Join(rest, " ")))
}
