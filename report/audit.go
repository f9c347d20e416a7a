package report

import "github.com/azforensics/azforensics/forensics/result"

func auditDocument(r *result.Result) *document {
	d := &document{title: "Deletion audit"}
	d.verdict(r)
	d.findings(r.Findings)
	d.recovery(r)
	d.gaps(r.Gaps)
	d.coverage(r)
	d.sources(r)
	d.notes(r)
	return d
}
