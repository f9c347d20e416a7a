package forensics

import (
	"time"

	"github.com/azforensics/azforensics/forensics/internal/postmortem"
	"github.com/azforensics/azforensics/forensics/internal/recovery"
	"github.com/azforensics/azforensics/forensics/result"
)

// advise adds recovery, cautions and the post-mortem to an investigation's deletions.
func advise(r *result.Result, e *Evidence, now time.Time) {
	r.Recovery = recovery.Plan(r.Deletions, e.set.Terraform, now)
	r.Summary.Cautions = postmortem.Cautions(r, e.set)
	r.PostMortem = postmortem.Review(r, e.set, nil)
}
