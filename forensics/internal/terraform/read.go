package terraform

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/jsondoc"
	"github.com/azforensics/azforensics/forensics/result"
)

// The kinds of file, as sources name them.
const (
	KindPlan      = "terraform-plan"
	KindPlanText  = "terraform-plan-text"
	KindState     = "terraform-state"
	KindApplyLog  = "terraform-apply-log"
	KindApplyJSON = "terraform-apply-json"
	KindDebugLog  = "terraform-debug-log"
)

// Read adds one file, given as UTF-8. The source's Kind is "" when the file is
// none of Terraform's, and its hash is left to the caller.
func (f *Files) Read(file, text string) (result.Source, []result.Gap, error) {
	source := result.Source{Path: file}
	var gaps []result.Gap
	if strings.Contains(text, `"format_version"`) || strings.Contains(text, `"lineage"`) || strings.Contains(text, `"terraform_version"`) {
		for _, document := range jsondoc.Split(text) {
			kind, records, err := f.readDocument(file, document)
			if err != nil {
				return source, nil, fmt.Errorf("%s: %w", file, err)
			}
			if kind == "" {
				continue
			}
			source.Kind, source.Records = kind, source.Records+records
			if kind == KindPlan && strings.Contains(document.Raw, `"errored"`) && document.Get("errored").Bool() {
				gaps = append(gaps, result.Gap{
					Code: "plan-errored", File: file, Remedy: "Mend the error that terraform plan printed, and plan again.",
					Message: file + " is of a plan that stopped at an error, so it lists only some of the changes.",
				})
			}
			if document.Damage != nil {
				gaps = append(gaps, jsondoc.DamageGap(file, records, document.Damage))
			}
		}
	}
	// One whole JSON document is no console log, unless it is a line of apply -json.
	if source.Kind == "" && (!gjson.Valid(text) || strings.Contains(text, `"@level"`)) {
		source.Kind, source.Records, gaps = f.readConsole(file, text)
	}
	return source, gaps, nil
}

func (f *Files) readDocument(file string, document jsondoc.Document) (kind string, records int, err error) {
	has := func(name string) bool { return document.Get(name).Exists() }
	switch {
	case !document.IsObject():
	case has("format_version") && (has("planned_values") || has("resource_changes") || has("resource_drift") || has("configuration")):
		records, err = f.readPlan(file, document)
		return KindPlan, records, err
	case has("format_version") && (has("values") || len(document.Map()) <= 2 && !has("provider_schemas")):
		if document.Damage != nil && !has("values") {
			return "", 0, fmt.Errorf("a Terraform plan or state, damaged before its first resource: %w", document.Damage)
		}
		return KindState, f.readShownState(file, document.Get("values.root_module")), nil
	case has("version") && (has("resources") || has("modules")) && (has("lineage") || has("terraform_version")):
		records, err = f.readRawState(file, document)
		return KindState, records, err
	}
	return "", 0, nil
}
