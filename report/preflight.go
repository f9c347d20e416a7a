package report

import "github.com/azforensics/azforensics/forensics/result"

func preflightDocument(r *result.Result) *document {
	d := &document{title: "Pre-flight check"}
	d.verdict(r)
	d.findings(r.Findings)
	var rows [][]span
	for _, p := range r.Predictions {
		if p.Fate != result.FateKeep {
			rows = append(rows, []span{plain(string(p.Fate)), mono(shortName(valueOf(p.ResourceID))), plain(shortType(p.ResourceType)), plain(p.Explanation)})
		}
	}
	if len(rows) > 0 {
		d.heading("What would be deleted")
		d.table([]string{"Fate", "Resource", "Type", "Why"}, rows)
	}
	d.gaps(r.Gaps)
	d.sources(r)
	d.notes(r)
	return d
}
