package report

import (
	"strings"

	"github.com/azforensics/azforensics/forensics/result"
)

// recovery adds the ways back, nearest deadline first.
func (d *document) recovery(r *result.Result) {
	if len(r.Recovery) == 0 {
		return
	}
	d.heading("Recovery")
	var rows [][]span
	for _, step := range r.Recovery {
		rows = append(rows, []span{mono(shortName(step.ResourceID)), plain(string(step.Prospect)), plain(stamp(step.Deadline)), plain(step.How)})
	}
	d.table([]string{"Resource", "Prospect", "Deadline (UTC)", "How"}, rows)
}

type recoveryIndex map[string]result.Recovery

func indexRecovery(r *result.Result) recoveryIndex {
	index := make(recoveryIndex, len(r.Recovery))
	for _, step := range r.Recovery {
		index[strings.ToLower(step.ResourceID)] = step
	}
	return index
}

func (index recoveryIndex) of(d result.Deletion) result.Recovery {
	return index[strings.ToLower(d.ResourceID)]
}
