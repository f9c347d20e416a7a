// Package preflight predicts what a plan or a template will delete.
//
// Each mechanism has a file, and raises a threat: one action with everything it takes.
// Threats become findings, gaps and predictions in conclude.go.
package preflight

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/preflight/allow"
	"github.com/azforensics/azforensics/forensics/internal/preflight/tfsource"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// The rules of findings.
const (
	RuleStateStorage    = "state-storage-deleted"
	RuleCompleteMode    = "complete-mode"
	RuleRollback        = "rollback-complete-mode"
	RuleTemplateDestroy = "template-destroy"
	RuleGroupDestroy    = "group-destroy"
	RuleParentDestroy   = "parent-destroy"
	RuleOwnerDestroy    = "owner-destroy"
	RulePurge           = "purge-on-destroy"
	RuleStack           = "stack-unmanage"
	RuleInlineDrop      = "inline-children-dropped"
	RuleIndexShift      = "index-shift"
	RuleSharedID        = "shared-id"
	RuleGroupChange     = "group-change"
	RuleDeleteAction    = "delete-action"
	RuleWhatIf          = "what-if-delete"
)

// The codes of gaps.
const (
	GapNoResourceList    = "no-resource-list"
	GapStaleResourceList = "resource-list-incomplete"
	GapUnknownValue      = "unknown-until-apply"
	GapCannotTell        = "cannot-tell"
	GapBrokenTemplate    = "broken-template"
	GapTextPlan          = "text-plan"
	GapPartialPlan       = "partial-plan"
	GapWhatIfIncomplete  = "what-if-incomplete"
	GapWhatIfDisagrees   = "what-if-disagrees"
)

// Options add to the evidence. The zero value checks its plans.
type Options struct {
	// Bare is a template to check outside any plan, or nil.
	Bare *Bare
	// Mode is that of the deployment behind a what-if result that comes alone.
	Mode string
	// StateAccounts are the names or ids of storage accounts that hold Terraform state.
	StateAccounts []string
	Allowed       []allow.Entry
	Sources       tfsource.Configuration
}

type analysis struct {
	set     *evidence.Set
	options Options
	indexed []*plan
	changes []*change
	// byAddress indexes changes by file and address, once that is needed.
	byAddress map[string]*change
	estate    *estate
	// deployments are those about to run.
	deployments []*Deployment
	previews    []*preview
	// creations is nil until a sweep needs it.
	creations []creation
	// armTypes maps Terraform's types to Azure's, as the evidence shows them.
	armTypes map[string]string
	// subscriptions holds, for each provider block, those that its resources are in.
	subscriptions map[string]map[string]bool

	threats []*threat
	// outcomes holds the worst one so far for each resource.
	outcomes  map[string]*outcome
	templates []result.Template
	gaps      []result.Gap
	notes     []string
}

func newAnalysis(set *evidence.Set, options Options) *analysis {
	a := &analysis{set: set, options: options, outcomes: map[string]*outcome{}, armTypes: map[string]string{}}
	a.readPlans()
	a.surveyEstate()
	return a
}

// Check fills in a Result's verdict, summary, findings, gaps, predictions and templates.
func Check(set *evidence.Set, options Options) (*result.Result, error) {
	a := newAnalysis(set, options)
	if err := a.findDeployments(); err != nil {
		return nil, err
	}
	a.readPreviews()

	a.plannedDestroys()
	a.indexShifts()
	a.groupChanges()
	a.deleteActions()
	a.inlineDrops()
	a.templateDestroys()
	a.stacks()
	for _, deployment := range a.deployments {
		a.run(deployment)
	}
	a.checkPreviews()
	// Last, since a guarded group is deleted only if the rest empties it.
	a.groupDestroys()
	return a.conclude(), nil
}

// Planned returns the deployments that would run, and the groups whose resource
// lists and locks the answer depends on.
func Planned(set *evidence.Set, options Options) ([]*Deployment, []resourceid.ID, error) {
	a := newAnalysis(set, options)
	if err := a.findDeployments(); err != nil {
		return nil, nil, err
	}
	var groups []resourceid.ID
	note := func(id resourceid.ID) {
		if group := id.Group(); isWhole(group) && !slices.ContainsFunc(groups, group.Equal) {
			groups = append(groups, group)
		}
	}
	for _, deployment := range a.deployments {
		note(deployment.Scope)
	}
	for _, c := range a.changes {
		if c.Destroys() {
			note(c.target)
			for _, dependant := range c.Old().Dependants() {
				note(dependant.ID)
			}
		}
	}
	slices.SortFunc(groups, compareIDs)
	return a.deployments, groups, nil
}

// NextRuns says what each Complete-mode deployment in the evidence's Terraform
// states and plans would take if it ran again, and likewise for each of others.
// Planned changes play no part.
func NextRuns(set *evidence.Set, options Options, others ...*Deployment) *result.Result {
	a := newAnalysis(set, options)
	a.changes = nil
	for _, r := range a.estate.byKey {
		r.destroyedBy = nil
	}
	a.deployments = append(a.standingDeployments(), others...)
	for _, deployment := range a.deployments {
		a.run(deployment)
	}
	return a.conclude()
}
