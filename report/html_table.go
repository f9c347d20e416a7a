package report

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// rowsPerBody groups rows so that a browser without script can skip laying out those off screen.
const rowsPerBody = 100

// eagerRows is how many rows have their evidence built as the page loads.
const eagerRows = 1000

var causeWords = map[result.Cause]string{
	result.CauseTerraform: "Terraform", result.CauseCompleteMode: "Complete mode", result.CauseStack: "Stack", result.CauseDirect: "Direct", result.CauseUnknown: "Unknown",
}

// deletionsToExplore adds every deletion as a row that opens. The page's script adds search, sort and filters.
func (d *document) deletionsToExplore(r *result.Result) {
	if len(r.Deletions) == 0 {
		return
	}
	d.rows = linkableNames(r)
	d.heading("Deletions")
	d.add(picture(func(out page) { writeDeletionTable(out, r) }))
	d.heading("How each cause was decided")
	groups := causeGroups(r)
	for _, group := range groups[:min(len(groups), mostBranches)] {
		d.subheading(group.Title)
		d.list(group.exampleReasons()...)
	}
}

// linkableNames leaves out a name that two resources share, since a link could lead to the wrong one.
func linkableNames(r *result.Result) map[string]bool {
	owners, linkable := map[string]string{}, map[string]bool{}
	for i := range r.Deletions {
		id := r.Deletions[i].ResourceID
		name := shortName(id)
		if owner, taken := owners[name]; !taken {
			owners[name], linkable[name] = id, true
		} else if !strings.EqualFold(owner, id) {
			delete(linkable, name)
		}
	}
	return linkable
}

// rowID is safe inside a quoted attribute.
func rowID(name string) string { return "row-" + url.QueryEscape(name) }

func writeDeletionTable(out page, r *result.Result) {
	all := make([]*result.Deletion, len(r.Deletions))
	for i := range all {
		all[i] = &r.Deletions[i]
	}
	timeHeader, clock := clockFor(all)
	out.put(`<p class="faint screen-only">Open a row for its evidence and its way back.</p><table id="deletion-table"><thead><tr>`)
	for _, name := range []string{"Resource", timeHeader, "Outcome", "Cause", "Confidence", "In plan", "Recovery"} {
		fmt.Fprintf(out, `<th scope="col">%s</th>`, name)
	}
	out.put("</tr></thead>\n<tbody>\n")
	recoveries, anchored := indexRecovery(r), map[string]bool{}
	for i, d := range all {
		if i > 0 && i%rowsPerBody == 0 {
			out.put("</tbody><tbody>\n")
		}
		step, name := recoveries.of(d), shortName(d.ResourceID)
		out.put("<tr" + either(d.InState, ` data-state="managed"`, ` data-state="unmanaged"`))
		if out.rows[name] && !anchored[name] {
			anchored[name] = true
			out.put(` id="` + rowID(name) + `"`)
		}
		out.put("><td><details><summary><b>" + htmlText(name) + "</b> <small>" + htmlText(shortType(d.ResourceType)) + "</small></summary>")
		// A browser that runs script reads noscript as mere text, which the script unfolds when the row opens.
		wrapper := "div"
		if i >= eagerRows {
			wrapper = "noscript"
		}
		out.put("<" + wrapper + ">")
		htmlFacts(out, account(r, d, step))
		htmlCode(out, code{"sh", step.Command})
		out.put("</" + wrapper + "></details></td>")
		for _, cell := range []span{
			plain(clock(d)), outcomeSpan(d), plain(cmp.Or(causeWords[d.Cause], string(d.Cause))), plain(string(d.Confidence)),
			plain(either(d.Planned, "planned", "unplanned")), plain(standing(&step)),
		} {
			out.put("<td>" + out.span(cell) + "</td>")
		}
		out.put("</tr>\n")
	}
	out.put("</tbody></table>\n")
}
