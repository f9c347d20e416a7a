package report

import (
	"fmt"
	"time"
)

// A document is a report's content without its format. Everything in it is
// plain, untrusted text: each format escapes it, and none of it is markup.
type document struct {
	title string
	// kind and date, which are optional, say what this is and when it was written.
	kind   string
	date   time.Time
	blocks []block
	// isDetail marks, by index, the blocks that a brief report leaves out.
	isDetail map[int]bool
	// rows holds the names that a page can link to a row of its table.
	rows map[string]bool
}

// A block is one of the types below.
type block interface{ isBlock() }

type (
	heading struct {
		// level is 2 for a section and 3 for a part of one.
		level int
		text  string
	}
	paragraph line
	// A callout is what must not be missed, such as the verdict.
	callout struct {
		tone  style
		label string
		text  line
	}
	list struct {
		numbered bool
		// tone, if set, makes the list stand out on a page.
		tone  style
		items []item
	}
	// facts are labelled lines.
	facts []fact
	table struct {
		header []string
		rows   [][]span
	}
	// code keeps its line breaks and is never wrapped, so that it can be copied.
	code struct{ language, text string }
	// A picture writes HTML. The other formats leave it out, so it must only repeat what they say.
	picture func(page)
)

func (heading) isBlock()   {}
func (paragraph) isBlock() {}
func (callout) isBlock()   {}
func (list) isBlock()      {}
func (facts) isBlock()     {}
func (table) isBlock()     {}
func (code) isBlock()      {}
func (picture) isBlock()   {}

// An item is one entry of a list. Its details and code are optional.
type item struct {
	lead    line
	details []line
	code    code
}

type fact struct {
	label string
	value line
	// parts, which are optional, are listed under the value.
	parts []line
}

// A line is a run of text whose spans are joined with nothing between them.
type line []span

type span struct {
	text  string
	style style
}

// A style adds emphasis only: the words must carry the meaning without it.
type style int

const (
	stylePlain style = iota
	styleStrong
	styleMono
	styleFaint
	styleBad
	styleWarn
	styleGood
	// styleDigest is for a hash, of which a terminal shows only the start.
	styleDigest
	// styleTime keeps a moment on one line.
	styleTime
	// styleLink is a link where its text is an address in Microsoft's documentation.
	styleLink
	// styleRunLink is a link where its text is the address of a run in GitHub Actions or Azure Pipelines.
	styleRunLink
	// styleBlank is a prompt for what only people know.
	styleBlank
)

func plain(text string) span  { return span{text, stylePlain} }
func strong(text string) span { return span{text, styleStrong} }
func mono(text string) span   { return span{text, styleMono} }
func faint(text string) span  { return span{text, styleFaint} }

func plainf(format string, arguments ...any) span { return plain(fmt.Sprintf(format, arguments...)) }

func (d *document) add(blocks ...block)    { d.blocks = append(d.blocks, blocks...) }
func (d *document) heading(text string)    { d.add(heading{2, text}) }
func (d *document) subheading(text string) { d.add(heading{3, text}) }

// inDetail marks all that add adds as detail.
func (d *document) inDetail(add func()) {
	if d.isDetail == nil {
		d.isDetail = map[int]bool{}
	}
	start := len(d.blocks)
	add()
	for i := start; i < len(d.blocks); i++ {
		d.isDetail[i] = true
	}
}

func (d *document) paragraph(spans ...span) {
	for _, s := range spans {
		if s.text != "" {
			d.add(paragraph(spans))
			return
		}
	}
}

func (d *document) list(items ...item) {
	if len(items) > 0 {
		d.add(list{items: items})
	}
}

// table leaves out the columns that are empty in every row.
func (d *document) table(header []string, rows [][]span) {
	if len(rows) == 0 {
		return
	}
	kept := table{rows: make([][]span, len(rows))}
	for column, name := range header {
		used := false
		for _, row := range rows {
			used = used || row[column].text != ""
		}
		if !used {
			continue
		}
		kept.header = append(kept.header, name)
		for i, row := range rows {
			kept.rows[i] = append(kept.rows[i], row[column])
		}
	}
	d.add(kept)
}

func (d *document) code(language, text string) {
	if text != "" {
		d.add(code{language, text})
	}
}

// detail adds "label: text" under the item, unless there is no text.
func (i *item) detail(label, text string) {
	switch {
	case text == "":
	case label == "":
		i.details = append(i.details, line{plain(text)})
	default:
		i.details = append(i.details, line{faint(label + ":"), plain(" " + text)})
	}
}
