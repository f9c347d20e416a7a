package postmortem

import (
	"testing"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

func TestTheAppliedPlanIsTheLastBeforeTheDeletions(t *testing.T) {
	r := &result.Result{Deletions: []result.Deletion{{Time: &noon}}, Summary: result.Summary{Causes: []result.CauseSummary{{Deletions: []int{0}}}}}
	old, applied := terraform.Plan{File: "old", Time: noon.Add(-48 * time.Hour)}, terraform.Plan{File: "applied", Time: noon.Add(-time.Minute)}
	later, text := terraform.Plan{File: "later", Time: noon.Add(time.Hour)}, terraform.Plan{File: "text"}
	for _, test := range []struct {
		plans []terraform.Plan
		want  string
	}{
		{[]terraform.Plan{later, applied, old, text}, "applied"},
		{[]terraform.Plan{later}, ""},
		{[]terraform.Plan{text}, "text"},
		{[]terraform.Plan{text, later}, ""},
	} {
		if got, found := AppliedPlan(r, test.plans); got.File != test.want || found != (test.want != "") {
			t.Errorf("got %q, want %q", got.File, test.want)
		}
	}
}
