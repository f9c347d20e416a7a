package report

import "github.com/azforensics/azforensics/forensics/result"

func incidentDocument(r *result.Result) *document {
	d := &document{title: "Investigation"}
	d.verdict(r)
	d.findings(r.Findings)
	d.recovery(r)
	d.gaps(r.Gaps)
	d.coverage(r)
	d.sources(r)
	d.notes(r)
	return d
}
