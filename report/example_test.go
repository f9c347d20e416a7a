package report_test

import (
	"log"
	"os"

	"github.com/azforensics/azforensics/forensics/result"
	"github.com/azforensics/azforensics/report"
)

func ExampleWrite() {
	// A Result comes from an analysis in package forensics, or from JSON that was saved earlier.
	r := &result.Result{
		Command: result.CommandPreflight,
		Verdict: result.VerdictFindings,
		Summary: result.Summary{Headline: "One deployment would delete resources."},
		Findings: []result.Finding{{
			Rule: "complete-mode", Severity: result.SeverityCritical, Message: "The deployment deletes 3 resources.",
		}},
	}
	if err := report.Write(os.Stdout, r, report.Text, report.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Findings: One deployment would delete resources. Do not merge until each finding is fixed or accepted.
	//
	// == Findings
	// - CRITICAL The deployment deletes 3 resources. (complete-mode)
}
