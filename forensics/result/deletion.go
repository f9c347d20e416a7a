package result

import "time"

// Deletion is one removal of one resource, however many events tell of it.
type Deletion struct {
	ResourceID   string `json:"resource_id"`
	ResourceType string `json:"resource_type"`
	// Time is that of the outcome's first event; null when only an untimed log tells of it.
	Time   *time.Time `json:"time"`
	Caller string     `json:"caller"`
	// ByPrincipal is null when no principal was given or the caller is not known.
	ByPrincipal   *bool  `json:"by_principal"`
	CorrelationID string `json:"correlation_id"`
	ClientIP      string `json:"client_ip"`

	Outcome Outcome `json:"outcome"`
	// Error is Azure's code for a failed delete, such as ScopeLocked.
	Error string `json:"error"`

	Cause Cause `json:"cause"`
	Via   Via   `json:"via"`
	// DeletedWith is what this went with, for any Via but ViaItself.
	DeletedWith string     `json:"deleted_with"`
	Confidence  Confidence `json:"confidence"`
	Rule        string     `json:"rule"`
	// Explanation says in a sentence why the rule applies.
	Explanation string `json:"explanation"`
	// Rival is the explanation that is not ruled out, for a likely cause.
	Rival string `json:"rival"`
	// SettledBy names the record that would settle a cause which is not confirmed.
	SettledBy string `json:"settled_by"`
	// RuledOut is the nearest other explanation and why it fails, for a confirmed cause.
	RuledOut string `json:"ruled_out"`

	// Planned is whether the plan showed this very removal.
	Planned *bool `json:"planned"`
	// InState is whether Terraform managed the resource.
	InState          *bool  `json:"in_state"`
	TerraformAddress string `json:"terraform_address"`
	// TriggeredBy is the Terraform address whose action set this off.
	TriggeredBy string `json:"triggered_by"`
	// DeploymentID is the deployment or stack behind it.
	DeploymentID string `json:"deployment_id"`
	// Reason is Terraform's action_reason, and ForcedBy the attributes that forced a replacement.
	Reason   string   `json:"reason"`
	ForcedBy []string `json:"forced_by"`

	// Inferred is true when no record names this removal: it follows from what it went with.
	Inferred bool `json:"inferred"`
	// Recreated is true when the same id was made again afterwards, which restores no data.
	Recreated bool `json:"recreated"`
	// Purged is true when the soft-deleted copy was removed too.
	Purged   bool       `json:"purged"`
	Evidence []Citation `json:"evidence"`
}

// Outcome is how a delete ended.
type Outcome string

// The outcomes of a delete.
const (
	OutcomeDeleted    Outcome = "deleted"
	OutcomeFailed     Outcome = "failed"
	OutcomeInProgress Outcome = "in-progress"
)

// Cause is what set a deletion off.
type Cause string

// A rollback is CauseCompleteMode. CauseDirect is the caller's own request,
// which no Terraform evidence accounts for.
const (
	CauseTerraform    Cause = "terraform"
	CauseCompleteMode Cause = "complete-mode"
	CauseStack        Cause = "deployment-stack"
	CauseDirect       Cause = "direct"
	CauseUnknown      Cause = "unknown"
)

// Via is how the cause reached a resource.
type Via string

// ViaParent covers anything whose id lies under a deleted resource. ViaOwner is
// a dependant that an Azure service or the provider removed.
const (
	ViaItself          Via = "itself"
	ViaResourceGroup   Via = "resource-group"
	ViaParent          Via = "parent"
	ViaOwner           Via = "owner"
	ViaTemplateDestroy Via = "template-destroy"
)

// Confidence is how far the records carry a cause.
type Confidence string

// Confirmed means that the records leave no other explanation.
const (
	ConfidenceConfirmed Confidence = "confirmed"
	ConfidenceLikely    Confidence = "likely"
	ConfidenceUnknown   Confidence = "unknown"
)

// Survivor is a resource that is still there in a group that lost others.
type Survivor struct {
	ResourceID string         `json:"resource_id"`
	Reason     SurvivalReason `json:"reason"`
	Detail     string         `json:"detail"`
}

// SurvivalReason is why a resource was spared.
type SurvivalReason string

// The reasons for surviving.
const (
	SurvivedInTemplate   SurvivalReason = "in-template"
	SurvivedTypeExempt   SurvivalReason = "type-exempt"
	SurvivedLocked       SurvivalReason = "locked"
	SurvivedDeleteFailed SurvivalReason = "delete-failed"
	SurvivedCreatedLater SurvivalReason = "created-later"
	SurvivedUnknown      SurvivalReason = "unknown"
)

// Deployment is one run of an ARM deployment, a rollback or a stack operation.
type Deployment struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	ResourceGroup string `json:"resource_group"`
	// Kind is "deployment", "rollback" or "stack".
	Kind string `json:"kind"`
	// Mode is "Complete", "Incremental" or "unknown"; "" for a stack.
	Mode string `json:"mode"`
	// State is "Succeeded", "Failed", "Running" or "unknown".
	State            string     `json:"state"`
	Start            *time.Time `json:"start"`
	End              *time.Time `json:"end"`
	Caller           string     `json:"caller"`
	CorrelationID    string     `json:"correlation_id"`
	TerraformAddress string     `json:"terraform_address"`
	// RollbackTo is the deployment that a rollback ran again.
	RollbackTo string `json:"rollback_to"`
	// RecordOverwritten is true when Azure's record of that name belongs to a later run.
	RecordOverwritten bool       `json:"record_overwritten"`
	Deleted           int        `json:"deleted"`
	Evidence          []Citation `json:"evidence"`
}

// Moment is one line of the timeline.
type Moment struct {
	Time time.Time `json:"time"`
	// Lane is "terraform", "deployment", "deletion" or, for an entry of a notes file, "people".
	Lane     string     `json:"lane"`
	Text     string     `json:"text"`
	Evidence []Citation `json:"evidence"`
}
