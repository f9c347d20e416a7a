package forensics_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/azforensics/azforensics/forensics"
	"github.com/azforensics/azforensics/forensics/result"
)

// exampleFolder is the folder behind azforensics investigate --example.
const exampleFolder = "../cmd/azforensics/example"

var thatEvening = time.Date(2026, 3, 12, 18, 0, 0, 0, time.UTC)

func ExampleLoad() {
	// Each file's kind is told from its content. Without FS, the paths are the operating system's.
	paths := []string{"activity-log.json", "apply.log", "plan.json"}
	evidence, err := forensics.Load(context.Background(), paths, forensics.LoadOptions{FS: os.DirFS(exampleFolder)})
	if err != nil {
		log.Fatal(err)
	}
	for _, source := range forensics.Investigate(evidence, forensics.InvestigateOptions{Now: thatEvening}).Sources {
		fmt.Println(source.Path, source.Kind)
	}
	// Output:
	// activity-log.json activity-log
	// apply.log terraform-apply-log
	// plan.json terraform-plan
}

func ExampleInvestigate() {
	evidence, err := forensics.Load(context.Background(), []string{exampleFolder}, forensics.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	r := forensics.Investigate(evidence, forensics.InvestigateOptions{Now: thatEvening})
	byCause := map[result.Cause]int{}
	for _, deletion := range r.Deletions {
		// The rest went with a parent or an owner.
		if deletion.Via == result.ViaItself {
			byCause[deletion.Cause]++
		}
	}
	fmt.Println(r.Verdict, byCause)
	// Output:
	// findings map[complete-mode:64 terraform:4]
}

func ExamplePreflight() {
	evidence, err := forensics.Load(context.Background(), []string{exampleFolder + "/plan.json"}, forensics.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := forensics.Preflight(evidence, forensics.PreflightOptions{Now: thatEvening})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict)
	for _, finding := range r.Findings {
		fmt.Println(finding.Severity, finding.Rule)
	}
	// Output:
	// findings
	// critical complete-mode
}

func ExampleAudit() {
	evidence, err := forensics.Load(context.Background(), []string{exampleFolder}, forensics.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	// The state makes each run report only what is new. Between processes, keep it as JSON.
	state := new(forensics.AuditState)
	for _, run := range []string{"first", "second"} {
		var r *result.Result
		r, state = forensics.Audit(evidence, state, forensics.AuditOptions{Now: thatEvening})
		fmt.Println(run, "run:", len(r.Deletions), "new deletions")
	}
	// Output:
	// first run: 73 new deletions
	// second run: 0 new deletions
}

func ExampleDrift() {
	evidence, err := forensics.Load(context.Background(), []string{"testdata/drifted-plan.json"}, forensics.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := forensics.Drift(evidence, forensics.DriftOptions{Now: thatEvening})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range r.Drift {
		fmt.Println(entry.TerraformAddress, entry.Kind)
	}
	// Output: azurerm_storage_account.logs deleted
}
