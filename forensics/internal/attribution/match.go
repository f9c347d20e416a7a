package attribution

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// match is how firmly a destroy is tied to a logged delete.
type match uint8

const (
	// byIDAlone has nothing but the id and a plausible time.
	byIDAlone match = iota + 1
	// byPlan is a planned destroy, with no log line, under the apply's correlation id.
	byPlan
	// byLogLine is an untimed log line, under the apply's correlation id.
	byLogLine
	// byClock is a timed log line that agrees with the request to the second.
	byClock
)

const (
	// tight is how far a timed log line and its request may be apart.
	tight = 10 * time.Second
	// planLife is how long after a plan its destroys are looked for.
	planLife = 7 * 24 * time.Hour
)

// matchApplies finds each destroy's delete, and so each apply's identity and correlation ids.
func (a *Analysis) matchApplies() {
	a.Applies = gatherApplies(&a.set.Terraform, a.Estate)
	a.byCorrelation = map[string][]*Apply{}
	var writes map[string][]*activity.Event
	if len(a.Applies) > 0 {
		writes = a.startedWrites()
	}
	for _, apply := range a.Applies {
		a.alignClock(apply)
		candidates := make([][]*Deletion, len(apply.Destroys))
		for i, destroy := range apply.Destroys {
			candidates[i] = a.candidates(destroy)
		}
		a.identify(apply, candidates, writes)
		taken := map[*Deletion]bool{}
		for i, destroy := range apply.Destroys {
			deletion, strength := a.choose(destroy, candidates[i], taken)
			if deletion == nil {
				continue
			}
			destroy.Deletion, taken[deletion] = deletion, true
			apply.saw(deletion.span())
			if strength == byClock {
				apply.correlations[deletion.Request.Correlation()] += 2
			}
			if strength > deletion.match || strength == deletion.match && deletion.destroy.Change == nil {
				deletion.destroy, deletion.match = destroy, strength
			}
		}
		delete(apply.correlations, "")
		for correlation := range apply.correlations {
			a.byCorrelation[correlation] = append(a.byCorrelation[correlation], apply)
		}
	}
}

// candidates returns the logged deletes, oldest first, that a destroy may have sent.
func (a *Analysis) candidates(destroy *Destroy) []*Deletion {
	apply, step := destroy.Apply, destroy.Step
	if destroy.Effect != terraform.Deletes {
		return nil
	}
	named := a.byKey[removal.Key(destroy.Target)]
	if len(named) == 0 && terraform.IsMasked(destroy.Target.String()) {
		named = a.behindMask(destroy.Target)
	}
	return slices.DeleteFunc(slices.Clone(named), func(deletion *Deletion) bool {
		start := deletion.Request.Start()
		switch {
		case deletion.Request.Sender != removal.Own || start.Before(apply.notBefore()):
			return true
		// Its own attempt is the one that failed, and something else then succeeded.
		case step != nil && step.Failed && deletion.Outcome == result.OutcomeDeleted && len(deletion.Requests) > 1:
			return true
		case step != nil && !step.Start.IsZero():
			end := cmp.Or(step.End, step.Start.Add(time.Hour))
			return !within(start, step.Start.Add(-skew), end.Add(skew))
		case step != nil && step.Done && deletion.Outcome == result.OutcomeFailed:
			return true
		}
		return apply.Plan != nil && !apply.Plan.Time.IsZero() && start.Sub(apply.Plan.Time) > planLife
	})
}

// behindMask finds the deletes whose ids fit what a log left readable.
func (a *Analysis) behindMask(printed resourceid.ID) []*Deletion {
	pattern := terraform.NewMask(printed.String())
	var found []*Deletion
	for _, deletions := range a.byKey {
		if deletions[0].Request != nil && pattern.Matches(deletions[0].Resource.Key()) {
			found = append(found, deletions...)
		}
	}
	slices.SortFunc(found, compareDeletions)
	return found
}

func (a *Analysis) startedWrites() map[string][]*activity.Event {
	writes := map[string][]*activity.Event{}
	for i := range a.set.Log.Events {
		if event := &a.set.Log.Events[i]; event.Verb == activity.Write && event.Status == activity.Started {
			writes[event.Resource.Key()] = append(writes[event.Resource.Key()], event)
		}
	}
	return writes
}

// identify lets each step vote for the correlation ids of the requests that it
// may have sent. Two votes show the provider: a script's commands share no id.
func (a *Analysis) identify(apply *Apply, candidates [][]*Deletion, writes map[string][]*activity.Event) {
	votes, actors := map[string]int{}, map[string]identity.Actor{}
	vote := func(events []*activity.Event) {
		cast := map[string]bool{}
		for _, event := range events {
			if !cast[event.CorrelationID] && event.CorrelationID != "" {
				cast[event.CorrelationID] = true
				votes[event.CorrelationID]++
				actors[event.CorrelationID] = a.Callers.Of(event)
			}
		}
	}
	for _, deletions := range candidates {
		var events []*activity.Event
		for _, deletion := range deletions {
			events = append(events, deletion.Request.First)
		}
		vote(events)
	}
	for _, step := range apply.writingSteps() {
		vote(slices.DeleteFunc(slices.Clone(writes[resourceid.From(step.ID).Key()]), func(event *activity.Event) bool {
			return event.Time.Before(apply.notBefore()) || !step.Start.IsZero() && event.Time.Sub(step.Start).Abs() > skew
		}))
	}
	for _, debug := range a.set.Terraform.Debugs {
		for _, correlation := range debug.CorrelationIDs {
			if votes[correlation] > 0 {
				votes[correlation] += 2
			}
		}
	}
	maps.DeleteFunc(votes, func(correlation string, count int) bool {
		return a.mayBeAnothersSweep(apply, candidates, correlation, count)
	})
	// Provider aliases have an id each, but so has another apply that touched the same resources.
	ranked := slices.SortedFunc(maps.Keys(votes), func(x, y string) int { return cmp.Or(votes[y]-votes[x], strings.Compare(x, y)) })
	if len(ranked) == 0 || votes[ranked[0]] < 2 {
		return
	}
	apply.Actor = actors[ranked[0]]
	for _, correlation := range ranked {
		if votes[correlation] >= 2 && actors[correlation] == apply.Actor {
			apply.correlations[correlation] = votes[correlation]
		}
	}
}

// mayBeAnothersSweep keeps a plan that was never applied from claiming a correlation
// id under which far more was deleted than it names, all of types that a sweep takes.
func (a *Analysis) mayBeAnothersSweep(apply *Apply, candidates [][]*Deletion, correlation string, votes int) bool {
	if apply.Log != nil || a.requestsByCorrelation[correlation] <= 2*votes || len(apply.deployments()) > 0 {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(candidates...), func(d *Deletion) bool { return d.Request.Correlation() == correlation && !sweepableType(d.Type) })
}

// writingSteps returns the steps that send a PUT to the id they print.
func (p *Apply) writingSteps() []terraform.Step {
	if p.Log == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Log.Steps), func(step terraform.Step) bool {
		_, effect := step.Resource().Target()
		return step.Action == tfjson.ActionDelete && effect != terraform.EditsAnother
	})
}

func (a *Analysis) choose(destroy *Destroy, candidates []*Deletion, taken map[*Deletion]bool) (*Deletion, match) {
	apply, step := destroy.Apply, destroy.Step
	var best *Deletion
	var bestMatch match
	for _, deletion := range candidates {
		request := deletion.Request
		if taken[deletion] || apply.Actor != "" && request.Actor != "" && request.Actor != apply.Actor {
			continue
		}
		strength := byIDAlone
		isTimed := step != nil && !step.Start.IsZero()
		sharesID := apply.correlations[request.Correlation()] > 0
		switch {
		case isTimed && agreesByClock(step, deletion.Removal) && (sharesID || startsWith(step, request)):
			strength = byClock
		case sharesID && step != nil:
			strength = byLogLine
		case sharesID:
			strength = byPlan
		}
		nearer := isTimed && best != nil && request.Start().Sub(step.Start).Abs() < best.Request.Start().Sub(step.Start).Abs()
		better := best != nil && apply.correlations[request.Correlation()] > apply.correlations[best.Request.Correlation()]
		if strength > bestMatch || strength == bestMatch && (nearer || !isTimed && better) {
			best, bestMatch = deletion, strength
		}
	}
	if best == nil {
		return nil, 0
	}
	if removal.Key(best.Resource) != removal.Key(destroy.Target) && !terraform.NewMask(destroy.Target.String()).KeepsName() {
		// With the name hidden, any resource of that type would fit.
		if bestMatch == byIDAlone {
			return nil, 0
		}
		bestMatch = byIDAlone
	}
	return best, bestMatch
}

// agreesByClock allows a delete to come late in its step: providers wait for locks and do other work first.
func agreesByClock(step *terraform.Step, logged *removal.Removal) bool {
	end := step.End
	if end.IsZero() {
		end = step.Start.Add(skew)
	}
	isRetry := len(logged.Requests) > 1 && logged.Outcome == result.OutcomeDeleted
	if step.End.IsZero() && isRetry || !step.End.IsZero() && logged.Outcome == result.OutcomeFailed {
		return false
	}
	return within(logged.Request.Start(), step.Start.Add(-tight), end.Add(tight))
}

// startsWith is the stricter test for a request that has no correlation id to vouch for it.
func startsWith(step *terraform.Step, request *removal.Request) bool {
	return within(request.Start(), step.Start.Add(-2*time.Second), step.Start.Add(tight))
}

// applyBehind returns the apply whose correlation id a request carries, preferring the fullest account.
func (a *Analysis) applyBehind(correlation string, moment time.Time) *Apply {
	var best *Apply
	for _, apply := range a.byCorrelation[correlation] {
		if apply.mayHaveSent(moment) && (best == nil || apply.rank() > best.rank()) {
			best = apply
		}
	}
	return best
}

// cutApplyBehind returns an apply whose log is too short to show its correlation
// id, if this id is shared as only a provider's is.
func (a *Analysis) cutApplyBehind(correlation string, actor identity.Actor, moment time.Time) *Apply {
	if correlation == "" || a.requestsByCorrelation[correlation] < 2 {
		return nil
	}
	for _, apply := range a.Applies {
		if apply.Log != nil && len(apply.correlations) == 0 && !apply.namesEveryDestroy() && apply.mayHaveSent(moment) && (apply.Actor == "" || apply.Actor == actor) {
			return apply
		}
	}
	return nil
}

func (p *Apply) rank() int {
	rank := 0
	for _, has := range []bool{p.namesEveryDestroy(), p.Log != nil, p.Plan != nil, p.Plan != nil && p.Plan.JSON != nil} {
		rank *= 2
		if has {
			rank++
		}
	}
	return rank
}
