package forensics_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics"
	"github.com/azforensics/azforensics/forensics/result"
)

func loadCaptured(t *testing.T, files ...string) *forensics.Evidence {
	t.Helper()
	evidence, err := forensics.Load(t.Context(), files, forensics.LoadOptions{FS: os.DirFS("../testdata/captures")})
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func preflightCaptured(t *testing.T, files ...string) *result.Result {
	t.Helper()
	r, err := forensics.Preflight(loadCaptured(t, files...), forensics.PreflightOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPreflightPredictsWhatRealAppliesRemoved(t *testing.T) {
	for _, capture := range []string{"complete-mode", "template-destroy", "group-destroy", "index-shift"} {
		t.Run(capture, func(t *testing.T) {
			read := func(name string) string {
				text, err := os.ReadFile(filepath.Join("../testdata/captures", capture, name))
				if err != nil {
					t.Fatal(err)
				}
				return strings.ToLower(string(text))
			}
			named := read("plan.json") + read("inventory-before.json")
			var want, got []string
			for line := range strings.Lines(read("removals.jsonl")) {
				if id := gjson.Get(line, "id").Str; gjson.Get(line, "phase").Str == "apply" && strings.Contains(named, id+`"`) {
					want = append(want, id)
				}
			}
			r := preflightCaptured(t, capture+"/plan.json", capture+"/inventory-before.json")
			for _, p := range r.Predictions {
				if p.Fate == result.FateDelete {
					got = append(got, strings.ToLower(*p.ResourceID))
				}
			}
			slices.Sort(want)
			slices.Sort(got)
			if want = slices.Compact(want); len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("predicted\n%s\nremoved\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			if r.Verdict != result.VerdictFindings || len(r.Gaps) > 0 {
				t.Errorf("verdict %s with gaps %v", r.Verdict, r.Gaps)
			}
		})
	}
}

func TestPreflightVerdictsOnRealPlans(t *testing.T) {
	for plan, want := range map[string]result.Verdict{
		"complete-mode/next-plan.json":           result.VerdictFindings,
		"unknown-template/plan.json":             result.VerdictFindings,
		"group-destroy/plan.json":                result.VerdictInconclusive,
		"template-destroy/keep-nested/plan.json": result.VerdictClean,
		"benign-drift/plan.json":                 result.VerdictClean,
	} {
		r := preflightCaptured(t, plan)
		if r.Verdict != want {
			t.Errorf("%s: %s (%s), want %s", plan, r.Verdict, r.Summary.Headline, want)
		}
		if text, _ := json.Marshal(r); strings.Contains(string(text), "made-up-sensitive") {
			t.Errorf("%s: a secret is in the result", plan)
		}
	}
}

func TestPlannedDeploymentsAreFitToSend(t *testing.T) {
	deployments, groups, err := loadCaptured(t, "unknown-template/plan.json").PlannedDeployments(forensics.PreflightOptions{})
	if err != nil || len(groups) != 1 || groups[0].Name() != "rg-templates" {
		t.Fatalf("groups %v, error %v", groups, err)
	}
	var whole, placed []string
	for _, d := range deployments {
		if json.Valid(d.Template) && json.Valid(d.Parameters) && d.Mode == "Complete" {
			whole = append(whole, d.Name)
		}
		if d.Scope == groups[0].String() {
			placed = append(placed, d.Name)
		}
	}
	if !slices.Equal(whole, []string{"existing", "sensitive-template"}) || len(placed) != 5 || len(deployments) != 6 {
		t.Errorf("of %d deployments, %v are whole and %v have a scope", len(deployments), whole, placed)
	}
}
