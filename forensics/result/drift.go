package result

// Drift explains one entry of a plan's "changed outside of Terraform".
type Drift struct {
	TerraformAddress string    `json:"terraform_address"`
	ResourceID       string    `json:"resource_id"`
	Kind             DriftKind `json:"kind"`
	// ShownInPlan is whether Terraform's text plan prints this entry.
	ShownInPlan bool       `json:"shown_in_plan"`
	Caller      string     `json:"caller"`
	Explanation string     `json:"explanation"`
	Evidence    []Citation `json:"evidence"`
}

// DriftKind sorts real changes from artefacts of how providers read resources.
type DriftKind string

// DriftSibling is a change that another resource in the same state made.
const (
	DriftDeleted DriftKind = "deleted"
	DriftChanged DriftKind = "changed"
	DriftSibling DriftKind = "sibling"
	DriftNoise   DriftKind = "noise"
)
