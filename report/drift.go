package report

import "github.com/azforensics/azforensics/forensics/result"

func driftDocument(r *result.Result) *document {
	d := &document{title: "Changes outside of Terraform"}
	d.verdict(r)
	var rows [][]span
	for _, entry := range r.Drift {
		rows = append(rows, []span{mono(entry.TerraformAddress), plain(string(entry.Kind)), plain(entry.Caller), plain(entry.Explanation)})
	}
	d.table([]string{"Address", "Kind", "Caller", "Why"}, rows)
	d.findings(r.Findings)
	d.recovery(r)
	d.gaps(r.Gaps)
	d.coverage(r)
	d.sources(r)
	d.notes(r)
	return d
}
