package attribution

import (
	"slices"
	"sort"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

const ruleOwner = "owner"

// A dependant can go before its owner is reported gone, and some while after.
const (
	beforeOwner = 30 * time.Minute
	afterOwner  = 30 * time.Minute
)

// ownersOf returns the records that a resource, or its group, goes with another.
func (a *Analysis) ownersOf(id resourceid.ID) []estate.Ownership {
	var records []estate.Ownership
	for _, r := range []*estate.Resource{a.Estate.Node(id), a.Estate.Node(id.Group())} {
		if r != nil {
			records = append(records, r.Owners...)
		}
	}
	return slices.DeleteFunc(records, func(record estate.Ownership) bool { return record.Bond == estate.InUse })
}

func (a *Analysis) sortByType() {
	for _, deletions := range a.byType {
		slices.SortStableFunc(deletions, func(x, y *Deletion) int { return x.Request.Start().Compare(y.Request.Start()) })
	}
}

// owner: an Azure service, or the provider, removed a dependant of something that was being deleted.
func (a *Analysis) owner(d *Deletion) *Verdict {
	if d.Request == nil || d.Request.Sender == removal.ByDeployment && d.Resource.IsTopLevel() && !a.isStranger(d) {
		return nil
	}
	if verdict := a.recordedOwner(d); verdict != nil {
		return verdict
	}
	return a.apparentOwner(d)
}

// isStranger reports whether the caller is not the one who was deploying to the group.
func (a *Analysis) isStranger(d *Deletion) bool {
	return len(a.deploymentsBeside(d)) > 0 && len(a.sweepers(d)) == 0
}

func (a *Analysis) recordedOwner(d *Deletion) *Verdict {
	request := d.Request
	for _, record := range a.ownersOf(d.Resource) {
		byProvider := record.Bond == estate.ByProvider
		for _, owner := range a.byKey[record.Owner.ID.Key()] {
			if owner.Request == nil || owner == d || !goingAtTheTime(owner, request) {
				continue
			}
			verdict := ownedBy(owner)
			verdict.Evidence = []result.Citation{record.Proof.Place}
			sameRequest := sharesCorrelation(request, owner.Request)
			byService := request.Actor != owner.Request.Actor && !a.isPerson(request)
			switch {
			case byService && (sameRequest || !byProvider && !a.deploysOrApplies(request)):
				return verdict.confirm("a delete in its own right: the service removed it while its recorded owner was being deleted")
			case byService && !byProvider:
				return verdict.doubt("a delete in its own right by that caller")
			case byProvider && sameRequest && owner.destroy != nil && owner.recorded == nil:
				if rival := a.rivalRun(d); rival != nil {
					return verdict.doubt(rival.Title() + ", which ran at the same time under the same identity")
				}
				return verdict.confirm("a script under the same identity: it carries the correlation id of its owner's destroy")
			case byProvider && request.Actor == owner.Request.Actor && owner.destroy != nil && stepOutlasted(owner, d) && a.rivalRun(d) == nil:
				return verdict.doubt("a script under the same identity")
			case !byProvider && request.Actor == owner.Request.Actor && d.Outcome != result.OutcomeFailed:
				if sameRequest && (d.Resource.IsGroup() || a.rivalRun(d) == nil) {
					return verdict.confirm("a delete in its own right: it carries the correlation id of its owner's delete")
				}
				return verdict.doubt("a delete in its own right by the same identity")
			}
		}
	}
	return nil
}

// apparentOwner goes by the names that Azure gives to dependants and by who deleted them.
func (a *Analysis) apparentOwner(d *Deletion) *Verdict {
	request := d.Request
	var best *Deletion
	bestScore := 0
	for _, kind := range catalog.Dependencies() {
		if !kind.Covers(d.Resource, d.Type) {
			continue
		}
		for _, owner := range a.deletedAround(d.Resource.Subscription(), kind.Owner, request.Start()) {
			if owner == d {
				continue
			}
			score := a.ownerScore(d, owner, kind)
			if score > bestScore || score == bestScore && score > 0 && owner.Time.Sub(request.Start()).Abs() < best.Time.Sub(request.Start()).Abs() {
				best, bestScore = owner, score
			}
		}
	}
	switch {
	case best == nil:
		return nil
	case bestScore == namedAndCorrelated:
		return ownedBy(best).confirm("a delete in its own right: it is named after its owner, and another caller removed it under the owner's correlation id")
	}
	return ownedBy(best).doubt("a delete in its own right: no state or resource list at hand records the owner")
}

const namedAndCorrelated = 4

// ownerScore is 0 unless a service, or the provider, can be seen acting for the owner.
func (a *Analysis) ownerScore(d, owner *Deletion, kind catalog.Dependency) int {
	request := d.Request
	if request.Actor == owner.Request.Actor {
		if d.Outcome != result.OutcomeFailed && a.sameCallerRemoved(d, owner, kind) {
			return 1
		}
		return 0
	}
	if a.isPerson(request) || !goingAtTheTime(owner, request) {
		return 0
	}
	named, sameRequest := kind.NamedAfter(d.Resource, owner.Resource), sharesCorrelation(request, owner.Request)
	switch {
	case named && sameRequest:
		return namedAndCorrelated
	case named:
		return 3
	case sameRequest:
		return 2
	case !d.Resource.IsGroup() && !d.Resource.Group().Equal(owner.Resource.Group()):
		return 0
	}
	if (!kind.Everyday && request.Start().Before(stillRunningUntil(owner, 5*time.Minute)) || identity.IsService(request.First.Caller)) && !a.deploysOrApplies(request) {
		return 1
	}
	return 0
}

func (a *Analysis) sameCallerRemoved(d, owner *Deletion, kind catalog.Dependency) bool {
	if d.Type != diskType || kind.Owner != machineType {
		return kind.NamedAfter(d.Resource, owner.Resource) && goingAtTheTime(owner, d.Request)
	}
	// The provider deletes a machine's OS disk straight after the machine.
	return owner.destroy != nil && sharesCorrelation(d.Request, owner.Request) && len(owner.destroy.Dependants()) == 0 &&
		within(d.Request.Start(), owner.Time.Add(-tight), owner.Time.Add(3*tight)) && (kind.NamedAfter(d.Resource, owner.Resource) || a.rivalRun(d) == nil || stepOutlasted(owner, d))
}

func sharesCorrelation(one, other *removal.Request) bool {
	return one.Correlation() != "" && one.Correlation() == other.Correlation()
}

// stepOutlasted reports whether the owner's destroy took just long enough to include the dependant's delete.
func stepOutlasted(owner, dependant *Deletion) bool {
	step := owner.destroy.Step
	return step != nil && step.Done && dependant.Request.HasStart() && step.Elapsed+time.Second >= dependant.Request.End().Sub(owner.Request.Start())
}

func ownedBy(owner *Deletion) *Verdict {
	return wentWith(ruleOwner, result.ViaOwner, owner, "It belonged to "+owner.Resource.Name()+", and was removed with it.")
}

func goingAtTheTime(owner *Deletion, request *removal.Request) bool {
	start := owner.Requests[0].Start().Add(-skew)
	if !owner.Request.HasStart() {
		start = start.Add(-beforeOwner)
	}
	return owner.Outcome != result.OutcomeFailed && within(request.Start(), start, stillRunningUntil(owner, afterOwner))
}

// deletedAround returns the deletes of one type that began nearest to a moment.
func (a *Analysis) deletedAround(subscription, resourceType string, moment time.Time) []*Deletion {
	const nearest = 50
	deletions := a.byType[typeKey{subscription, resourceType}]
	at := sort.Search(len(deletions), func(i int) bool { return deletions[i].Request.Start().After(moment) })
	return deletions[max(0, at-nearest):min(len(deletions), at+nearest)]
}

func (a *Analysis) isPerson(request *removal.Request) bool {
	return identity.IsPerson(a.Callers.Name(request.Actor))
}

// deploysOrApplies reports whether the caller is a pipeline, and so no Azure service.
func (a *Analysis) deploysOrApplies(request *removal.Request) bool {
	deploying := a.history.Deployments(request.First.Resource.Group(), request.Start())
	return slices.ContainsFunc(a.Applies, func(apply *Apply) bool { return apply.Actor == request.Actor }) ||
		!identity.IsService(request.First.Caller) && slices.ContainsFunc(deploying, func(run *history.Run) bool { return run.Actor == request.Actor })
}
