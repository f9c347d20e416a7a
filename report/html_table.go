package report

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/azforensics/azforensics/forensics/result"
)

// rowsPerBody groups rows so that a browser without script can skip laying out those off screen.
const rowsPerBody = 100

var causeWords = map[result.Cause]string{
	result.CauseTerraform: "Terraform", result.CauseCompleteMode: "Complete mode", result.CauseStack: "Stack", result.CauseDirect: "Direct", result.CauseUnknown: "Unknown",
}

// deletionsToExplore adds every deletion as a row that opens. The page's script adds search, sort and filters.
func (d *document) deletionsToExplore(r *result.Result) {
	if len(r.Deletions) == 0 {
		return
	}
	d.heading("Deletions")
	d.add(picture(func(out *bufio.Writer) { writeDeletionTable(out, r) }))
	d.heading("How each cause was decided")
	groups := causeGroups(r)
	for _, group := range groups[:min(len(groups), mostBranches)] {
		d.subheading(group.Title)
		d.list(group.exampleReasons()...)
	}
}

func writeDeletionTable(out *bufio.Writer, r *result.Result) {
	all := make([]*result.Deletion, len(r.Deletions))
	for i := range all {
		all[i] = &r.Deletions[i]
	}
	timeHeader, clock := clockFor(all)
	out.WriteString(`<p class="faint screen-only">Open a row for its evidence and its way back.</p><table id="deletion-table"><thead><tr>`)
	for _, name := range []string{"Resource", timeHeader, "Outcome", "Cause", "Confidence", "In plan", "Recovery"} {
		fmt.Fprintf(out, `<th scope="col">%s</th>`, name)
	}
	out.WriteString("</tr></thead>\n<tbody>\n")
	recoveries := indexRecovery(r)
	for i, d := range all {
		if i > 0 && i%rowsPerBody == 0 {
			out.WriteString("</tbody><tbody>\n")
		}
		step := recoveries.of(d)
		out.WriteString("<tr><td><details><summary><b>" + htmlText(shortName(d.ResourceID)) + "</b> <small>" + htmlText(shortType(d.ResourceType)) + "</small></summary><div>")
		htmlFacts(out, account(d, step))
		htmlCode(out, code{"sh", step.Command})
		out.WriteString("</div></details></td>")
		for _, cell := range []span{
			plain(clock(d)), outcomeSpan(d), plain(cmp.Or(causeWords[d.Cause], string(d.Cause))), plain(string(d.Confidence)),
			plain(either(d.Planned, "planned", "unplanned")), plain(prospectWords[step.Prospect]),
		} {
			out.WriteString("<td>" + htmlSpan(cell) + "</td>")
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</tbody></table>\n")
}
