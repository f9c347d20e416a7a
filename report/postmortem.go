package report

import "github.com/azforensics/azforensics/forensics/result"

func postMortemDocument(r *result.Result) *document { return incidentDocument(r) }
