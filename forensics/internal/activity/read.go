package activity

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/jsonscan"
	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/internal/timetext"
)

// Options say what to keep, and settle what an export leaves open.
type Options struct {
	Watch Watch
	Order timetext.Order
	// Zone is that of the times that are written without one; nil is UTC.
	Zone  *time.Location
	Words Words
}

// Reader gathers exports into one [Log]. Several may be read at once.
type Reader struct {
	options Options

	mutex sync.Mutex
	all   *batch
	pages []page
	files int
}

// NewReader returns a Reader that has read nothing.
func NewReader(options Options) *Reader { return &Reader{options: options, all: newBatch()} }

// Summary is what one export turned out to be.
type Summary struct {
	Kind    string
	Records int
	// Foreign counts the records of other logs that were mixed in.
	Foreign int
	Gaps    []result.Gap
}

// Recognise reports whether UTF-8 text is an export. It reads up to the first record, or a few MB.
func Recognise(text io.Reader) bool {
	const mostProbed = 4 << 20
	x := newExport("", new(Options))
	x.probing = true
	// Whatever else stopped the reader will stop the one that the file goes to.
	_ = x.read(io.LimitReader(text, mostProbed))
	return x.kind != ""
}

// Read adds one export, given as UTF-8. Damage is a gap, unless it leaves nothing to read.
func (r *Reader) Read(file string, text io.Reader) (Summary, error) {
	x := newExport(file, &r.options)
	err := x.read(text)
	var problem *Problem
	switch {
	case errors.As(err, &problem), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Summary{}, err
	case err != nil && x.damage.count > 0:
		x.damage.first += "; then " + err.Error()
	case err != nil:
		x.damage = tally{1, err.Error()}
	}
	if err := x.dates.settled(); err != nil {
		return Summary{}, err
	}
	if kept := x.dates.kept; len(kept.spans)+len(kept.events) == 0 && x.damage.count+x.unreadable.count > 0 && x.kind != KindGraph {
		return Summary{}, &Problem{
			fmt.Sprintf("no record can be read: %s", cmp.Or(x.damage.first, x.unreadable.first)),
			"export the log again with all its fields, straight to disk: " + ExportCommand("", time.Time{}, time.Time{}),
		}
	}
	summary := Summary{x.kind, x.records, x.foreign, x.gaps()}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.all.take(x.dates.kept)
	r.pages = append(r.pages, x.pages...)
	if x.kind != KindGraph {
		r.files++
	}
	return summary, nil
}

// NoteEmptyPage tells of a file that holds an empty list, which may be the last page of an export.
func (r *Reader) NoteEmptyPage(file string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.pages = append(r.pages, page{file: file, wrapped: true})
}

// headBytes is enough for a title, a header and a row.
const headBytes = 16 << 10

var heads = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, headBytes) }}

func (x *export) read(text io.Reader) error {
	source := heads.Get().(*bufio.Reader)
	source.Reset(text)
	defer heads.Put(source)
	defer source.Reset(nil)
	// Sources repeat their error, so the reader below meets it again.
	head, _ := source.Peek(headBytes)
	if len(head) > 0 && head[0] != '{' {
		if l, above, ok := findHeader(strings.TrimPrefix(string(head), "\ufeff")); ok {
			return x.readTable(source, l, above)
		}
	}
	return jsonscan.Scan(source, &jsonReader{export: x, byName: map[string]namedField{}})
}

// Finish returns the one account that the exports give, and the gaps that show only when all are read.
func (r *Reader) Finish() (Log, []result.Gap) {
	events := r.all.events
	r.all.latest.trim()
	for _, twins := range r.all.latest {
		events = append(events, twins...)
	}
	log := Log{Events: merge(events), Files: r.files}
	demoteTwins(log.Events)
	for _, subscription := range slices.Sorted(maps.Keys(r.all.spans)) {
		covered := r.all.spans[subscription]
		log.Coverage = append(log.Coverage, result.Coverage{Subscription: subscription, From: &covered.first, To: &covered.last, Events: covered.records})
	}
	return log, missingPages(r.pages)
}
