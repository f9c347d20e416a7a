package report

import (
	"slices"
	"strconv"

	"github.com/azforensics/azforensics/forensics/result"
)

// mostOtherIncidents keeps a month of a busy subscription to a page.
const mostOtherIncidents = 30

// otherIncidents are those after the first, apart from routine.
func otherIncidents(r *result.Result) (notable, routine []result.Incident) {
	for _, incident := range r.Incidents[min(1, len(r.Incidents)):] {
		if incident.Routine == "" {
			notable = append(notable, incident)
		} else {
			routine = append(routine, incident)
		}
	}
	return notable, routine
}

func deletesIn(incidents []result.Incident) (total int) {
	for _, incident := range incidents {
		total += len(incident.Deletions)
	}
	return total
}

// othersInBrief says what the counts leave out, or returns nil.
func othersInBrief(r *result.Result) line {
	notable, routine := otherIncidents(r)
	var text line
	if len(notable) > 0 {
		text = line{plain(count(deletesIn(notable), "delete") + " in " + count(len(notable), "other incident"))}
		gravest := slices.MaxFunc(notable, func(a, b result.Incident) int { return a.Severity.Rank() - b.Severity.Rank() })
		if gravest.Severity.Rank() >= result.SeverityHigh.Rank() {
			text = append(text, plain(" (number "+strconv.Itoa(gravest.Number)+" is "), severitySpan(gravest.Severity), plain(")"))
		}
	}
	if len(notable) > 0 && len(routine) > 0 {
		text = append(text, plain(", and "))
	}
	if len(routine) > 0 {
		text = append(text, plain(count(deletesIn(routine), "routine delete")))
	}
	if text == nil {
		return nil
	}
	return append(text, plain("."))
}

func (d *document) otherIncidents(r *result.Result) {
	notable, routine := otherIncidents(r)
	if len(notable)+len(routine) == 0 || isPicked(r) {
		return
	}
	d.heading("Other incidents")
	var items []item
	for _, incident := range notable[:min(len(notable), mostOtherIncidents)] {
		items = append(items, incidentItem(r, incident))
	}
	if rest := len(notable) - len(items); rest > 0 {
		items = append(items, item{lead: line{plain(count(rest, "lesser incident") + ", which --format json lists.")}})
	}
	if len(routine) > 0 {
		items = append(items, routineItem(r, routine))
	}
	d.list(items...)
	d.paragraph(faint("investigate --incident N gives the report and the recovery plan of each."))
}

func incidentItem(r *result.Result, incident result.Incident) item {
	entry := item{lead: line{strong("Incident " + strconv.Itoa(incident.Number))}}
	if incident.From != nil {
		entry.lead = append(entry.lead, plain(", "+minuteStamp(*incident.From)+" UTC"))
	}
	if incident.Severity != "" {
		entry.lead = append(entry.lead, plain(", "), severitySpan(incident.Severity))
	}
	entry.lead = append(entry.lead, plain(": "+incident.Headline))
	if incident.Deadline != nil {
		entry.lead = append(entry.lead, plain(" Its nearest deadline is in "), timeLeft(r.Now, *incident.Deadline), plain("."))
	}
	const mostNamed = 8
	var names []string
	for _, index := range incident.Deletions {
		if index >= 0 && index < len(r.Deletions) {
			names = append(names, shortName(r.Deletions[index].ResourceID))
		}
	}
	entry.detail("Covers", some(names, mostNamed))
	return entry
}

func routineItem(r *result.Result, routine []result.Incident) item {
	entry := item{lead: line{strong("Routine"), plain(": " + count(deletesIn(routine), "delete") + ".")}}
	for _, incident := range routine[:min(len(routine), mostOtherIncidents)] {
		entry.detail("Incident "+strconv.Itoa(incident.Number), number(len(incident.Deletions))+" by "+r.CallerLabel(incident.Caller)+": "+incident.Routine+".")
	}
	return entry
}
