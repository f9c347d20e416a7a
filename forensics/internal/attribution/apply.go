package attribution

import (
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/deployment"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// Apply is one Terraform run: its log, its plan, or both.
type Apply struct {
	Log      *terraform.Apply
	Plan     *terraform.Plan
	Destroys []*Destroy
	// Actor is the identity that it ran as, where the Activity Log shows that.
	Actor identity.Actor
	// ClockOffset is what was added to the log's times to set them beside Azure's.
	ClockOffset time.Duration
	// correlations are the ids that its requests carried, each with the number of records that agree.
	correlations map[string]int
	// from and to are when its requests reached Azure; zero if none is found.
	from, to time.Time
	known    *estate.Estate
}

// Destroy is one destroy that was planned, logged, or both.
type Destroy struct {
	terraform.Resource
	Apply  *Apply
	Change *terraform.Change
	Step   *terraform.Step
	Target resourceid.ID
	Effect terraform.Effect
	// Replaced is true when the same address is created as well.
	Replaced bool
	// Deletion is the removal that it sent, or nil.
	Deletion *Deletion
	// Unlogged is true when it completed, yet a log that should show its delete does not.
	Unlogged bool

	outputs *deployment.Contents
}

// Totals returns what Terraform announced, or nil.
func (p *Apply) Totals() *terraform.Totals {
	switch {
	case p.Plan != nil && (!p.Plan.Partial || p.Plan.JSON == nil):
		return &p.Plan.Totals
	case p.Log != nil && p.Log.Planned != nil:
		return p.Log.Planned
	case p.Log != nil:
		return p.Log.Completed
	}
	return nil
}

// Unseen counts the destroys that it announced but that no file names. It is
// not known when the beginning and end of the log are both missing.
func (p *Apply) Unseen() (count int, known bool) {
	totals := p.Totals()
	if totals == nil {
		return 0, false
	}
	return max(0, totals.Destroy-len(p.Destroys)), true
}

func (p *Apply) namesEveryDestroy() bool {
	count, known := p.Unseen()
	return known && count == 0
}

// ShouldBeLogged reports whether it deletes or deploys anything, so that the Activity Log of its time would show it.
func (p *Apply) ShouldBeLogged() bool {
	return len(p.deployments()) > 0 || slices.ContainsFunc(p.Destroys, func(destroy *Destroy) bool { return destroy.Effect == terraform.Deletes })
}

// notBefore is the earliest that it could have run.
func (p *Apply) notBefore() time.Time {
	switch {
	case p.Log != nil && !p.Log.First.IsZero():
		return p.Log.First.Add(-skew)
	case p.Plan != nil && !p.Plan.Time.IsZero():
		return p.Plan.Time.Add(-skew)
	}
	return time.Time{}
}

// saw notes a request that was this apply's.
func (p *Apply) saw(start, end time.Time) {
	if p.from.IsZero() || start.Before(p.from) {
		p.from = start
	}
	if end.After(p.to) {
		p.to = end
	}
}

// Span is when its requests reached Azure, as far as they were found.
func (p *Apply) Span() (from, to time.Time) { return p.from, p.to }

// mayHaveSent is generous, since a pinned correlation id is shared with other applies.
func (p *Apply) mayHaveSent(moment time.Time) bool {
	if p.Log != nil && p.Log.Ended && !p.Log.Last.IsZero() {
		return within(moment, p.notBefore(), p.Log.Last.Add(skew))
	}
	const longestApply = 3 * time.Hour
	return !moment.Before(p.notBefore()) && (p.from.IsZero() || within(moment, p.from.Add(-longestApply), p.to.Add(longestApply)))
}

// gatherApplies pairs each log with the plan that it carried out. A plan that
// fits no log may have been applied all the same.
func gatherApplies(files *terraform.Files, known *estate.Estate) []*Apply {
	var applies []*Apply
	applied := map[*terraform.Plan]bool{}
	for i := range files.Applies {
		apply := &Apply{Log: &files.Applies[i]}
		for j := range files.Plans {
			if plan := &files.Plans[j]; carriesOut(apply.Log, plan) {
				applied[plan] = true
				if apply.Plan == nil || fitsBetter(plan, apply.Plan) {
					apply.Plan = plan
				}
			}
		}
		applies = append(applies, apply)
	}
	for j := range files.Plans {
		if plan := &files.Plans[j]; !applied[plan] {
			applies = append(applies, &Apply{Plan: plan})
		}
	}
	for _, apply := range applies {
		apply.correlations = map[string]int{}
		apply.known = known
		apply.gatherDestroys()
	}
	return applies
}

type actionKey struct {
	address string
	action  tfjson.Action
}

func carriesOut(log *terraform.Apply, plan *terraform.Plan) bool {
	if !log.First.IsZero() && plan.Time.After(log.First.Add(skew)) {
		return false
	}
	for _, totals := range []*terraform.Totals{log.Planned, log.Completed} {
		if totals != nil && totals.Destroy != plan.Totals.Destroy && (!plan.Partial || plan.JSON == nil) {
			return false
		}
	}
	planned := map[actionKey]bool{}
	for _, change := range plan.Changes {
		for _, action := range change.Actions {
			planned[actionKey{change.Address, action}] = true
		}
	}
	found := 0
	for _, step := range log.Steps {
		if planned[actionKey{step.Address, step.Action}] {
			found++
		}
	}
	return found > 0 && (found == len(log.Steps) || plan.Partial) || len(log.Steps) == 0 && plan.Totals == terraform.Totals{}
}

func fitsBetter(plan, than *terraform.Plan) bool {
	if plan.Partial != than.Partial {
		return than.Partial
	}
	return plan.Time.After(than.Time) || plan.Time.Equal(than.Time) && plan.JSON != nil && than.JSON == nil
}

func (p *Apply) gatherDestroys() {
	planned := map[string][]*Destroy{}
	if p.Plan != nil {
		for i := range p.Plan.Changes {
			if change := &p.Plan.Changes[i]; change.Destroys() {
				destroy := &Destroy{Resource: change.Old(), Change: change, Replaced: change.Creates()}
				if p.Plan.JSON == nil {
					destroy.Resource = fuller(destroy.Resource, p.known)
				}
				planned[change.Address] = append(planned[change.Address], destroy)
				p.Destroys = append(p.Destroys, destroy)
			}
		}
	}
	if p.Log != nil {
		p.addSteps(planned)
	}
	for _, destroy := range p.Destroys {
		destroy.Apply = p
		destroy.Target, destroy.Effect = destroy.Resource.Target()
	}
}

// fuller prefers the state's account of a resource to a text plan's.
func fuller(resource terraform.Resource, known *estate.Estate) terraform.Resource {
	described := known.Describe(terraform.Step{Address: resource.Address, Type: resource.Type, ID: resource.Values.Text("id")})
	if len(described.Values) > len(resource.Values) || terraform.IsMasked(resource.Values.Text("id")) && !terraform.IsMasked(described.Values.Text("id")) {
		return described
	}
	return resource
}

func (p *Apply) addSteps(planned map[string][]*Destroy) {
	created := map[string]bool{}
	for _, step := range p.Log.Steps {
		created[step.Address] = created[step.Address] || step.Action == tfjson.ActionCreate
	}
	for i := range p.Log.Steps {
		step := &p.Log.Steps[i]
		if step.Action != tfjson.ActionDelete {
			continue
		}
		// One address has several destroys when old objects were deposed.
		at := slices.IndexFunc(planned[step.Address], func(destroy *Destroy) bool {
			id := destroy.Values.Text("id")
			return destroy.Step == nil && (step.ID == "" || terraform.IsMasked(id) || terraform.NewMask(step.ID).Matches(id))
		})
		if at >= 0 {
			planned[step.Address][at].Step = step
		} else {
			p.Destroys = append(p.Destroys, &Destroy{Resource: p.known.Describe(*step), Step: step, Replaced: created[step.Address]})
		}
	}
}
