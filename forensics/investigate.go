package forensics

import (
	"time"

	"github.com/azforensics/azforensics/forensics/internal/investigation"
	"github.com/azforensics/azforensics/forensics/result"
)

// InvestigateOptions say what to look at.
type InvestigateOptions struct {
	// Scope selects the deletions to report. All the evidence still explains them.
	Scope result.Scope
	// Now is what recovery deadlines are counted against.
	Now time.Time
}

// Investigate names the cause of each deletion in scope.
func Investigate(e *Evidence, options InvestigateOptions) *result.Result {
	v := investigation.Investigate(e.set, options.Scope)
	advise(v, e, options.Now)
	return finish(v.Result, result.CommandInvestigate, e.set, options.Now)
}
