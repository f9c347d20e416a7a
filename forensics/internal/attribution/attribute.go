// Package attribution names the cause of each deletion.
//
// Each rule has a file and a stable id, and the first rule that answers decides.
// A rule confirms only when the records leave no other explanation; in
// particular never because of a file that is absent.
package attribution

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// rules go from the records that name a resource to those that only surround it.
func (a *Analysis) rules() []func(*Deletion) *Verdict {
	return []func(*Deletion) *Verdict{
		a.groupContents,
		a.terraformDestroy,
		a.completeModeOperation,
		a.stackRecord,
		a.loggedChild,
		a.templateDestroy,
		a.owner,
		a.terraformRequest,
		a.stackOperation,
		a.completeMode,
		a.suspectDeployment,
		a.terraformCorrelation,
		a.direct,
	}
}

// Analysis is every deletion in the evidence, with its cause.
type Analysis struct {
	// Deletions are in order of time; those with none come last.
	Deletions []*Deletion
	// Runs are the deployments, rollbacks and stack operations, in order of time.
	Runs    []*Run
	Applies []*Apply
	Callers *identity.Directory
	Estate  *estate.Estate

	set     *evidence.Set
	history *history.History
	runs    map[*history.Run]*Run
	// byKey holds each resource's deletions, oldest first, and byType each subscription's of one type.
	byKey  map[string][]*Deletion
	byType map[typeKey][]*Deletion
	// requestsByCorrelation counts the logged deletes under each correlation id.
	requestsByCorrelation map[string]int
	byCorrelation         map[string][]*Apply
	templateDestroys      []*Destroy
	unloggedRuns          []*Run
	// contentsLogged marks the groups whose deletion logged what they held.
	contentsLogged map[*Deletion]bool
	// unmatched holds the destroys for which no delete was found.
	unmatched map[string]*Destroy
	sent      map[string][]terraform.Request
}

type typeKey struct{ subscription, resourceType string }

// Attribute explains everything in set, whatever window will be reported.
func Attribute(set *evidence.Set) *Analysis {
	a := &Analysis{
		set:                   set,
		Callers:               identity.NewDirectory(set.Log.Events),
		Estate:                estate.New(set),
		byType:                map[typeKey][]*Deletion{},
		requestsByCorrelation: map[string]int{},
	}
	a.history = history.Build(set.Log.Events, &set.ARM, a.Callers)
	a.Estate.ReadLog(&set.Log, a.Callers)
	removals := a.Estate.Timeline.Removals
	a.byKey = make(map[string][]*Deletion, len(removals))
	for _, logged := range removals {
		a.addLogged(logged)
	}
	a.wrapRuns()
	a.matchApplies()
	a.dropIdleDestroys()
	a.bindTerraformDeployments()
	a.learnDeclared()
	a.matchRecordedDeletes()
	a.findTemplateDestroys()
	a.profileRuns()
	a.findSweptAgain()
	a.sortByType()
	a.indexSentRequests()

	for _, deletion := range slices.Clone(a.Deletions) {
		a.decide(deletion)
	}
	a.addUnloggedDestroys()
	a.addUnloggedChildren()
	for _, deletion := range a.Deletions {
		inherit(deletion, 0)
	}
	a.describeInTerraformTerms()
	slices.SortStableFunc(a.Deletions, compareDeletions)
	return a
}

func (a *Analysis) addLogged(logged *removal.Removal) *Deletion {
	deletion := &Deletion{Removal: logged}
	// A history record is no resource, but its delete shows when Terraform destroyed a deployment.
	if logged.Type == deploymentType {
		a.byKey[removal.Key(logged.Resource)] = append(a.byKey[removal.Key(logged.Resource)], deletion)
		return deletion
	}
	a.add(deletion)
	a.requestsByCorrelation[logged.Request.Correlation()]++
	key := typeKey{logged.Resource.Subscription(), logged.Type}
	a.byType[key] = append(a.byType[key], deletion)
	return deletion
}

func (a *Analysis) add(deletion *Deletion) {
	key := removal.Key(deletion.Resource)
	a.Deletions = append(a.Deletions, deletion)
	a.byKey[key] = append(a.byKey[key], deletion)
}

func (a *Analysis) decide(deletion *Deletion) {
	if deletion.Rule != "" {
		return
	}
	for _, rule := range a.rules() {
		if verdict := rule(deletion); verdict != nil {
			deletion.Verdict = *verdict
			break
		}
	}
	if deletion.mayBeRepeat && deletion.isConfirmed() {
		deletion.doubt("it may still exist: this success could be Azure's repeat of the earlier delete")
	}
	if deletion.Contested && deletion.isConfirmed() {
		deletion.doubt("another request to delete it was running at the same time")
	}
}

func compareDeletions(a, b *Deletion) int {
	if order := a.Time.Compare(b.Time); a.Time.IsZero() != b.Time.IsZero() {
		return -order
	} else if order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Resource.Key(), b.Resource.Key()), strings.Compare(a.Address, b.Address))
}

// within reports whether moment lies between from and to, both included.
func within(moment, from, to time.Time) bool { return !moment.Before(from) && !moment.After(to) }

// skew allows for the clock of the machine that ran Terraform.
const skew = 2 * time.Minute

var deploymentType = strings.ToLower(arm.DeploymentType)

// WasDeleted reports whether anything tried to delete a resource, at any time.
func (a *Analysis) WasDeleted(id resourceid.ID) bool { return len(a.byKey[removal.Key(id)]) > 0 }
