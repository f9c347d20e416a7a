package report

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

const (
	// mostSquares keeps each side of the comparison to a few rows.
	mostSquares = 200
	// timeSlots is how many bars fit across a lane.
	timeSlots  = 96
	mostLanes  = 6
	mostBands  = 3
	laneHeight = 40
)

// A share is part of one side of the comparison. Its class gives it a pattern as well as a colour.
type share struct {
	count        int
	class, label string
}

func plannedBesideActual(r *result.Result) picture {
	return func(out *bufio.Writer) {
		plan, s := r.Summary.Plan, r.Summary
		// Without the log, a picture would pass off the deletions that are known as all there were.
		if len(r.Deletions) == 0 || eventsRead(r) == 0 {
			return
		}
		planned, unplanned := plannedCounts(r)
		perSquare := (max(valueOf(plan).Destroy, len(r.Deletions))-1)/mostSquares + 1
		out.WriteString(`<figure class="versus">`)
		unsorted := "deleted"
		if plan != nil {
			idle := len(plan.DeleteNothing)
			side(out, "The plan showed", plan.Destroy, "to destroy", perSquare, share{plan.Destroy - idle, "planned", "to delete"}, share{idle, "idle", "deleting nothing"})
			unsorted = "not known to be in the plan"
		}
		side(out, "What happened", s.Deleted, "deleted", perSquare,
			share{planned, "planned", "in the plan"}, share{unplanned, "unplanned", "not in the plan"}, share{s.Deleted - planned - unplanned, "unplanned unsure", unsorted},
			share{s.Failed, "idle", "failed to delete"}, share{s.InProgress, "running", "unfinished"})
		if perSquare > 1 {
			fmt.Fprintf(out, "<figcaption>A square stands for up to %d resources.</figcaption>", perSquare)
		}
		out.WriteString("</figure>\n")
	}
}

func side(out *bufio.Writer, title string, total int, unit string, perSquare int, shares ...share) {
	fmt.Fprintf(out, `<div><p class="eyebrow">%s</p><p class="total"><b>%s</b> %s</p><p class="squares" aria-hidden="true">`, title, number(total), unit)
	for _, s := range shares {
		squares := (max(s.count, 0) + perSquare - 1) / perSquare
		out.WriteString(strings.Repeat(`<i class="`+s.class+`"></i>`, min(squares, mostSquares)))
	}
	out.WriteString(`</p><p class="legend">`)
	for _, s := range shares {
		if s.count > 0 {
			fmt.Fprintf(out, `<span><i class="%s"></i>%s %s</span>`, s.class, number(s.count), s.label)
		}
	}
	out.WriteString("</p></div>")
}

// A timeScale places moments across the picture, in per cent.
type timeScale struct{ from, to time.Time }

func (s *timeScale) include(t *time.Time) {
	if t == nil {
		return
	}
	if s.from.IsZero() || t.Before(s.from) {
		s.from = *t
	}
	if t.After(s.to) {
		s.to = *t
	}
}

func (s timeScale) at(t time.Time) float64 {
	return min(100, max(0, 100*t.Sub(s.from).Seconds()/s.to.Sub(s.from).Seconds()))
}

// tickSteps are the round intervals that the axis may use.
var tickSteps = []time.Duration{
	10 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour, 3 * 24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour,
}

func (s timeScale) writeAxis(out *bufio.Writer) {
	length := s.to.Sub(s.from)
	step := length / 4
	for _, round := range tickSteps {
		if length/round <= 6 {
			step = round
			break
		}
	}
	layout := "15:04"
	if step < time.Minute {
		layout = time.TimeOnly
	} else if step >= 24*time.Hour {
		layout = "2 Jan"
	} else if length > 24*time.Hour {
		layout = "2 Jan 15h"
	}
	out.WriteString(`<div class="axis" aria-hidden="true">`)
	for tick := s.from.Truncate(step).Add(step); s.at(tick) < 98; tick = tick.Add(step) {
		if s.at(tick) > 2 {
			fmt.Fprintf(out, `<span style="left:%.2f%%">%s</span>`, s.at(tick), tick.UTC().Format(layout))
		}
	}
	out.WriteString("</div>")
}

// timelinePicture draws a lane for each cause, under the runs that explain them.
func timelinePicture(r *result.Result) picture {
	return func(out *bufio.Writer) {
		var scale timeScale
		for i := range r.Deletions {
			scale.include(r.Deletions[i].Time)
		}
		if scale.from.IsZero() {
			return
		}
		var bands []result.Deployment
		for _, run := range r.Deployments {
			if len(bands) < mostBands && run.Start != nil && (run.Deleted > 0 || run.Mode == "Complete") {
				bands = append(bands, run)
				scale.include(run.Start)
				scale.include(run.End)
			}
		}
		var apply []result.Moment
		for _, m := range r.Timeline {
			if m.Lane == "terraform" {
				apply = append(apply, m)
				scale.include(&m.Time)
			}
		}
		caption := period(&scale.from, &scale.to)
		margin := max(scale.to.Sub(scale.from)/25, 15*time.Second)
		scale.from, scale.to = scale.from.Add(-margin), scale.to.Add(margin)

		out.WriteString(`<figure class="timeline"><div class="lanes">`)
		for _, run := range bands {
			left := scale.at(*run.Start)
			fmt.Fprintf(out, `<div class="band" style="left:%.2f%%;width:%.2f%%"></div>`, left, scale.at(*cmp.Or(run.End, &scale.to))-left)
		}
		writeApplyLane(out, scale, apply)
		for _, run := range bands {
			writeRunLane(out, scale, run)
		}
		writeCauseLanes(out, scale, causeGroups(r))
		out.WriteString("</div>")
		scale.writeAxis(out)
		fmt.Fprintf(out, "<figcaption>%s. Bars count deletions, a cross is a failed delete and a ring an unfinished one.", caption)
		if len(bands) > 0 {
			out.WriteString(" The shaded band is the deployment's run.")
		}
		out.WriteString("</figcaption></figure>\n")
	}
}

func openLane(out *bufio.Writer, class string, label line, height int) {
	fmt.Fprintf(out, `<div class="lane %s"><p>%s</p><svg width="100%%" height="%d" aria-hidden="true">`, class, htmlLine(label), height)
}

func writeApplyLane(out *bufio.Writer, scale timeScale, moments []result.Moment) {
	if len(moments) == 0 {
		return
	}
	openLane(out, "apply", line{strong("Terraform")}, 18)
	fmt.Fprintf(out, `<line x1="%.2f%%" x2="%.2f%%" y1="9" y2="9"/>`, scale.at(moments[0].Time), scale.at(moments[len(moments)-1].Time))
	for _, m := range moments {
		fmt.Fprintf(out, `<circle cx="%.2f%%" cy="9" r="4.5"><title>%s %s</title></circle>`, scale.at(m.Time), stamp(&m.Time), htmlText(m.Text))
	}
	out.WriteString("</svg></div>")
}

func writeRunLane(out *bufio.Writer, scale timeScale, run result.Deployment) {
	about := " " + run.Kind
	if run.Mode != "" {
		about += ", mode " + run.Mode
	}
	if run.End == nil {
		about += ", end not seen"
	}
	openLane(out, "run", line{strong(run.Name), faint(about)}, 18)
	left := scale.at(*run.Start)
	fmt.Fprintf(out, `<rect x="%.2f%%" width="%.2f%%" y="4" height="10" rx="2"/></svg></div>`, left, max(0.3, scale.at(*cmp.Or(run.End, &scale.to))-left))
}

func writeCauseLanes(out *bufio.Writer, scale timeScale, groups []causeGroup) {
	if len(groups) > mostLanes {
		rest := causeGroup{CauseSummary: result.CauseSummary{Title: count(len(groups)-mostLanes+1, "other cause")}}
		for _, group := range groups[mostLanes-1:] {
			rest.deletions = append(rest.deletions, group.deletions...)
			rest.Deleted, rest.Failed, rest.InProgress = rest.Deleted+group.Deleted, rest.Failed+group.Failed, rest.InProgress+group.InProgress
		}
		groups = append(groups[:mostLanes-1], rest)
	}
	type slot struct{ deleted, failed, unfinished int }
	lanes, tallest := make([][timeSlots]slot, len(groups)), 1
	for i, group := range groups {
		for _, d := range group.deletions {
			if d.Time == nil {
				continue
			}
			switch s := &lanes[i][min(timeSlots-1, int(scale.at(*d.Time)*timeSlots/100))]; d.Outcome {
			case result.OutcomeFailed:
				s.failed++
			case result.OutcomeInProgress:
				s.unfinished++
			default:
				s.deleted++
				tallest = max(tallest, s.deleted)
			}
		}
	}
	const width = 100.0 / timeSlots
	for i, group := range groups {
		class := "other"
		if i == 0 {
			class = "main"
		}
		openLane(out, class, line{strong(group.Title), faint(" " + outcomes(group.Deleted, group.Failed, group.InProgress))}, laneHeight)
		for at, s := range lanes[i] {
			x := float64(at) * width
			if s.deleted > 0 {
				height := 5 + (laneHeight-7)*s.deleted/tallest
				fmt.Fprintf(out, `<rect x="%.2f%%" width="%.2f%%" y="%d" height="%d"><title>%d deleted</title></rect>`, x, width*0.8, laneHeight-height, height, s.deleted)
			}
			if s.failed > 0 {
				fmt.Fprintf(out, `<text x="%.2f%%" y="14">×<title>%d failed</title></text>`, x+width*0.4, s.failed)
			}
			if s.unfinished > 0 {
				fmt.Fprintf(out, `<circle class="ring" cx="%.2f%%" cy="22" r="4"><title>%d unfinished</title></circle>`, x+width*0.4, s.unfinished)
			}
		}
		out.WriteString("</svg></div>")
	}
}
