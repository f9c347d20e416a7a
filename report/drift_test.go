package report

import (
	"strings"
	"testing"

	"github.com/azforensics/azforensics/forensics/result"
)

func TestDriftSaysWhatComesBackEmpty(t *testing.T) {
	r := &result.Result{Command: result.CommandDrift, Verdict: result.VerdictFindings}
	for _, name := range []string{"stdata", "nic-a", "nic-b"} {
		r.Drift = append(r.Drift, result.Drift{ResourceID: name, Kind: result.DriftDeleted, NextAction: result.NextCreate, ReturnsEmpty: name == "stdata"})
	}
	text := rendered(t, r, Text, Options{})
	if !strings.Contains(text, "Comes back empty: The next apply makes 1 resource again without the data: stdata.") || strings.Count(text, "create, empty") != 1 {
		t.Error(text)
	}
}
