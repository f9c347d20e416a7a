package activity

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/internal/timetext"
)

// export takes the records of one file, whatever its shape.
type export struct {
	file    string
	options *Options
	// probing stops the reader at the first record, with errRecognised.
	probing bool

	kind             string
	records, foreign int
	dates            dates
	// localTimes is set when a heading says that the times are in the exporter's own zone.
	localTimes bool
	// translated is set for a portal whose language is not English.
	translated bool
	operations map[string]*operation
	statuses   map[string]Status

	pages              []page
	damage, unreadable tally
	unknownWords       []string
}

var errRecognised = errors.New("an activity log")

// tally counts places with a fault, and describes the first.
type tally struct {
	count int
	first string
}

func (t *tally) add(line int, cause string) {
	if t.count++; t.count == 1 {
		t.first = fmt.Sprintf("line %d: %s", line, cause)
	}
}

func newExport(file string, options *Options) *export {
	return &export{file: file, options: options, dates: newDates(options.Order), operations: map[string]*operation{}, statuses: map[string]Status{}}
}

// add counts a record, and keeps it if an analysis can use it. It returns the record's time, if it has one.
func (x *export) add(r *record, kind string) (time.Time, error) {
	if kind == kindForeign {
		x.foreign++
		return time.Time{}, nil
	}
	if x.records++; x.kind == "" {
		x.kind = kind
	}
	if x.probing {
		return time.Time{}, errRecognised
	}
	written := r.text(fieldEventTime, fieldGenerated, fieldTime)
	readings, err := x.dates.read(written, r.line, kind == KindDiagnostic && !r.cells)
	if err != nil {
		x.unreadable.add(r.line, fmt.Sprintf("cannot read %q as a time: %v", clip(written), err))
		return time.Time{}, nil
	}
	id := r.resource()
	subscription := subscriptionOf(id)
	if subscription == "" && len(r.text(fieldSubscription)) == len(zeroGUID) {
		subscription = r.text(fieldSubscription)
	}
	for i := range readings {
		reading := &readings[i]
		if err := x.place(&reading.stamp, r.line); err != nil {
			return time.Time{}, err
		}
		if subscription != "" && kind != KindGraph {
			reading.batch.cover(subscription, span{reading.stamp.Time, reading.stamp.Time, 1})
		}
	}
	x.sift(r, kind, id, readings)
	return readings[0].stamp.Time, nil
}

// place moves a time that has no zone into the export's.
func (x *export) place(stamp *timetext.Stamp, line int) error {
	zone := x.options.Zone
	switch t := stamp.Time; {
	case stamp.Zoned:
	case zone != nil:
		stamp.Time = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone).UTC()
	case x.localTimes:
		return &Problem{
			fmt.Sprintf("line %d: the times are in the local time of whoever exported them, and the file does not say which", line),
			"give the zone, as in --log-time-zone Europe/Paris, or export again with the time shown in UTC",
		}
	}
	return nil
}

// sift passes over noise on the few fields that show it, and decodes the rest.
func (x *export) sift(r *record, kind, id string, readings []reading) {
	op, status := x.operationOf(r, kind, id)
	if op == nil {
		return
	}
	how := op.keep
	if op.displayed && op.verb == Write {
		how = keptWrites[strings.ToLower(resourceid.From(id).Type())]
	}
	switch {
	case how == keepAlways:
	case (op.verb == Write || status == Succeeded) && x.options.Watch.covers(id):
		how = keepIfNamed
	case how != keepLatest || status != Succeeded:
		return
	case len(readings) == 1 && readings[0].batch.latest.supersedes(strings.ToLower(id), readings[0].stamp.Time):
		return
	}
	e := Event{
		Operation: op.name, Status: status, Resource: resourceid.From(own(id)), FromGraph: kind == KindGraph,
		Place: result.Citation{File: x.file, Line: r.line, Record: x.records}, displayed: op.displayed,
	}
	if e.Resource.IsZero() {
		x.unreadable.add(r.line, fmt.Sprintf("the record of %q does not name its resource", clip(op.name)))
		return
	}
	r.decode(&e)
	e.Verb = op.verbOn(&e)
	if written := r.text(fieldStatusValue, fieldStatus, fieldResultType); status == StatusUnknown && written != "" && e.removes() {
		x.noteUnknown(written)
	}
	if e.Verb == Other && (status != Succeeded || !x.options.Watch.covers(id)) {
		return
	}
	for _, reading := range readings {
		e.Time, e.precision = reading.stamp.Time, reading.stamp.Precision
		reading.batch.keep(e, how)
	}
}

// operationOf returns nil for a record that is not administrative.
func (x *export) operationOf(r *record, kind, id string) (*operation, Status) {
	if kind == KindGraph {
		if !strings.EqualFold(r.text(fieldChangeType), "Delete") {
			return nil, StatusUnknown
		}
		// The change's own operation may be a parent's, or unspecified.
		return x.operationNamed(resourceid.From(id).Type() + "/delete"), Succeeded
	}
	if categoryOf(r.text(fieldCategoryValue, fieldCategory)) == otherCategory {
		return nil, StatusUnknown
	}
	name := r.text(fieldOperationValue, fieldOperation)
	if name == "" {
		x.unreadable.add(r.line, "the record does not name its operation")
		return nil, StatusUnknown
	}
	op := x.operationNamed(name)
	if op.displayed && r.has(fieldProperties) {
		// PowerShell gives display text, but leaves the name among the properties.
		if message := member(r.object(fieldProperties), "message"); strings.Contains(message, "/") && !x.operationNamed(message).displayed {
			op = x.operationNamed(message)
		}
	}
	if !op.understood && (x.translated || !isASCII(name)) && !x.options.Words.explainsDelete() {
		x.noteUnknown(name)
	}
	return op, x.statusNamed(r.text(fieldStatusValue, fieldStatus, fieldResultType, fieldSignature))
}

// maxRemembered bounds the caches of names, which real logs come nowhere near.
const maxRemembered = 10_000

func (x *export) operationNamed(name string) *operation {
	op := x.operations[name]
	if op == nil {
		op = new(readOperation(own(name), &x.options.Words))
		if len(x.operations) < maxRemembered {
			x.operations[op.name] = op
		}
	}
	return op
}

func (x *export) statusNamed(name string) Status {
	status, ok := x.statuses[name]
	if !ok {
		if status = x.options.Words.status(name); len(x.statuses) < maxRemembered {
			x.statuses[strings.Clone(name)] = status
		}
	}
	return status
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

// clip shortens text from the evidence for a message.
func clip(text string) string {
	const longest = 80
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return own(text)
}
