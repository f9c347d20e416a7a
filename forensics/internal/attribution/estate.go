package attribution

import (
	"maps"
	"slices"
	"sort"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/removal"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// Estate is what Terraform's files and the resource lists say existed.
type Estate struct {
	known map[string]*Known
	// sorted holds the same in order of key, which puts each parent before its children.
	sorted []*Known
	// byAddress recovers what a log masks or leaves out.
	byAddress map[string][]terraform.Resource
	// hasWholeState is true when a resource's absence shows that Terraform did not manage it.
	hasWholeState bool
}

// Known is one resource that existed at some time.
type Known struct {
	ID resourceid.ID
	// Managed is its entry in a state, plan or log; its Address is "" if there is none.
	Managed terraform.Resource
	// Listed is true when a resource list has it.
	Listed    bool
	sightings []sighting
}

// WasMade reports whether an apply in the evidence created it.
func (k *Known) WasMade() bool {
	return slices.ContainsFunc(k.sightings, func(seen sighting) bool { return seen.created })
}

// sighting is one record of a resource's existence. A zero bound is not known.
type sighting struct {
	since, until time.Time
	// created is true when an apply made it, so that it may be a second life.
	created bool
	place   result.Citation
}

func newEstate(set *evidence.Set) *Estate {
	e := &Estate{known: map[string]*Known{}, byAddress: map[string][]terraform.Resource{}}
	// Oldest plan first, so that an id keeps the address it had when it was lost.
	plans := slices.Clone(set.Terraform.Plans)
	slices.SortStableFunc(plans, comparePlans)
	for _, plan := range plans {
		e.hasWholeState = e.hasWholeState || plan.JSON != nil && !plan.Partial
		for _, resource := range plan.Prior {
			e.manage(resource, sighting{since: plan.Time, place: resource.Place.Showing("it was in the state that the plan started from")})
		}
		for _, change := range plan.Changes {
			if plan.JSON == nil && change.Before != nil {
				e.manage(change.Old(), sighting{place: change.Place.Showing("it was in the plan")})
			}
		}
		for _, change := range plan.Drift {
			if change.Actions.Delete() {
				e.manage(change.Old(), sighting{until: plan.Time, place: change.Place.Showing("the plan found it gone")})
			}
		}
	}
	for _, state := range set.Terraform.States {
		e.hasWholeState = e.hasWholeState || !isDamaged(set, state.File)
		for _, resource := range state.Resources {
			e.manage(resource, sighting{place: resource.Place.Showing("it was in Terraform's state")})
		}
	}
	for _, apply := range set.Terraform.Applies {
		for _, step := range apply.Steps {
			if step.Done && step.Action != tfjson.ActionDelete && !isMasked(step.ID) {
				e.manage(step.Resource(), sighting{since: step.End, created: step.Action == tfjson.ActionCreate, place: step.Place.Showing("the apply wrote it")})
			}
		}
	}
	for _, inventory := range set.ARM.Inventories {
		for _, resource := range inventory.Resources {
			e.see(resource.ID, sighting{since: resource.Created, place: resource.Place.Showing("it was in a resource list")}).Listed = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(e.known)) {
		e.sorted = append(e.sorted, e.known[key])
	}
	return e
}

func comparePlans(a, b terraform.Plan) int {
	if a.Time.IsZero() != b.Time.IsZero() {
		return b.Time.Compare(a.Time)
	}
	return a.Time.Compare(b.Time)
}

func isDamaged(set *evidence.Set, file string) bool {
	return slices.ContainsFunc(set.Gaps, func(gap result.Gap) bool { return gap.File == file })
}

func (e *Estate) manage(resource terraform.Resource, seen sighting) {
	e.byAddress[resource.Address] = append(e.byAddress[resource.Address], resource)
	id, effect := resource.Target()
	if effect != terraform.Deletes || isMasked(id.String()) {
		return
	}
	if known := e.see(id, seen); known.Managed.Address == "" || len(known.Managed.Values) == 1 && len(resource.Values) > 1 {
		known.Managed = resource
	}
}

func (e *Estate) see(id resourceid.ID, seen sighting) *Known {
	key := removal.Key(id)
	known := e.known[key]
	if known == nil {
		known = new(Known)
		e.known[key] = known
	}
	known.ID, known.sightings = resourceid.BetterSpelled(known.ID, id), append(known.sightings, seen)
	return known
}

// Find returns what is known of a resource, or nil.
func (e *Estate) Find(id resourceid.ID) *Known { return e.known[removal.Key(id)] }

// All returns every known resource, each parent before its children.
func (e *Estate) All() []*Known { return slices.Clone(e.sorted) }

// In returns the known resources that lie in a group.
func (e *Estate) In(group resourceid.ID) []*Known {
	first := sort.Search(len(e.sorted), func(i int) bool { return e.sorted[i].ID.Key() >= group.Key()+"/" })
	end := first
	for end < len(e.sorted) && e.sorted[end].ID.Under(group) {
		end++
	}
	return e.sorted[first:end:end]
}

// describe returns the fullest account of the resource that a step destroyed.
func (e *Estate) describe(step terraform.Step) terraform.Resource {
	best := step.Resource()
	pattern := newMask(step.ID)
	for _, resource := range e.byAddress[step.Address] {
		id := resource.Values.Text("id")
		if (step.ID == "" || pattern.matches(id)) && (len(resource.Values) > len(best.Values) || isMasked(best.Values.Text("id")) && !isMasked(id)) {
			best = resource
		}
	}
	return best
}
