package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// These limits keep the Markdown within the 65,536 characters of a pull-request comment.
const (
	mostHiddenLosses    = 100
	mostOtherRows       = 30
	mostPreflightIssues = 15
	mostSnippetBytes    = 12_000
)

// predictionTable is one section of the predictions.
type predictionTable struct {
	title string
	most  int
	holds func(result.Prediction) bool
}

var predictionTables = []predictionTable{
	{"Deleted, with no destroy planned", mostHiddenLosses, func(p result.Prediction) bool { return isOpen(p, result.FateDelete) && !p.Planned }},
	{"At risk: made by this apply, then swept", mostOtherRows, func(p result.Prediction) bool { return isOpen(p, result.FateAtRisk) }},
	{"Cannot tell", mostOtherRows, func(p result.Prediction) bool { return isOpen(p, result.FateCannotTell) }},
	{"Planned destroys", mostOtherRows, func(p result.Prediction) bool { return isOpen(p, result.FateDelete) && p.Planned }},
	{"Accepted", mostOtherRows, func(p result.Prediction) bool { return p.Accepted != "" }},
}

func isOpen(p result.Prediction, fate result.Fate) bool { return p.Fate == fate && p.Accepted == "" }

func preflightDocument(r *result.Result, format Format) *document {
	d := &document{title: "Pre-flight check"}
	d.verdict(r, mergeAdvice(r))
	findings, gaps := r.Findings, r.Gaps
	if format == Markdown {
		findings, gaps = withinSnippetBudget(findings[:min(len(findings), mostPreflightIssues)]), gaps[:min(len(gaps), mostPreflightIssues)]
	}
	d.findings(findings)
	d.rest(len(r.Findings)-len(findings), "finding")
	d.gaps(gaps)
	d.rest(len(r.Gaps)-len(gaps), "gap")
	for _, section := range predictionTables {
		if format != Markdown {
			section.most = len(r.Predictions)
		}
		d.predictions(r, section)
	}
	if plan := r.Summary.Plan; plan != nil && len(plan.DeleteNothing) > 0 {
		d.paragraph(plain("Planned destroys that only edit another resource ("+number(len(plan.DeleteNothing))+"): "), mono(some(plan.DeleteNothing, 8)))
	}
	d.templates(r.Templates)
	d.notes(r)
	// A pass needs no more than its line, and what it lists.
	if r.Verdict != result.VerdictClean {
		d.sources(r)
	}
	return d
}

// withinSnippetBudget leaves long snippets out whole, since half of the moved blocks would save half of the objects.
func withinSnippetBudget(findings []result.Finding) []result.Finding {
	findings, left := slices.Clone(findings), mostSnippetBytes
	for i, f := range findings {
		if len(f.Snippet) <= left {
			left -= len(f.Snippet)
		} else {
			findings[i].Snippet, findings[i].Remedy = "", f.Remedy+" The code is too long to show here: it is this finding's snippet in --format json."
		}
	}
	return findings
}

func (d *document) rest(n int, noun string) {
	if n > 0 {
		d.paragraph(faint("And " + count(n, "more "+noun) + ". --format json lists all."))
	}
}

func (d *document) predictions(r *result.Result, section predictionTable) {
	held := slices.DeleteFunc(slices.Clone(r.Predictions), func(p result.Prediction) bool { return !section.holds(p) })
	if len(held) == 0 {
		return
	}
	d.heading(section.title + " (" + number(len(held)) + ")")
	var rows [][]span
	var attached []string
	for _, p := range held[:min(len(held), section.most)] {
		holds := span{}
		if p.HoldsState {
			holds = span{"STATE", styleBad}
		} else if p.HoldsData {
			holds = span{"data", styleWarn}
		}
		rows = append(rows, []span{
			mono(cmp.Or(shortName(valueOf(p.ResourceID)), p.Name)), plain(shortType(p.ResourceType)), holds,
			mono(p.TerraformAddress), plain(cmp.Or(p.Accepted, p.Explanation)),
		})
		if !p.Planned {
			attached = append(attached, p.Attached...)
		}
	}
	d.table([]string{"Resource", "Type", "Holds", "Terraform address", "Why"}, rows)
	d.rest(len(held)-section.most, "resource")
	if len(attached) > 0 {
		d.paragraph(plain("With them go: "), mono(some(attached, 8)))
	}
}

func (d *document) templates(templates []result.Template) {
	if len(templates) == 0 {
		return
	}
	d.heading("Templates")
	var items []item
	for _, t := range templates[:min(len(templates), mostPreflightIssues)] {
		entry := item{lead: line{
			mono(cmp.Or(t.TerraformAddress, t.Name, "template")),
			plainf(": %s mode, to %s; declares %s.", t.Mode, cmp.Or(shortName(t.Scope), "a scope not yet known"), count(len(t.Declared), "resource")),
		}}
		for _, part := range t.Unresolved[:min(len(t.Unresolved), 3)] {
			where := "Unresolved"
			if part.Line > 0 {
				where += " at line " + number(part.Line)
			}
			entry.detail(where, strings.TrimSpace(part.Expression)+": "+part.Reason)
		}
		if len(t.Unresolved) > 3 {
			entry.detail("", "And "+number(len(t.Unresolved)-3)+" more unresolved.")
		}
		items = append(items, entry)
	}
	d.list(items...)
	d.rest(len(templates)-mostPreflightIssues, "template")
}
