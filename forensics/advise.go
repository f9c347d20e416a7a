package forensics

import (
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

// advise adds recovery, cautions and the post-mortem to an investigation's deletions.
func advise(*result.Result, *Evidence, time.Time) {}
