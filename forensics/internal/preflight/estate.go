package preflight

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// estate is what exists before the apply, as a tree of ids.
type estate struct {
	byKey map[string]*resource
	// groups and managedGroups map a group's name to the subscriptions that have
	// one: in any evidence, and in Terraform's.
	groups, managedGroups map[string]map[string]bool
	listings              []listing
}

// listing is a list that names every top-level resource of the groups it covers.
type listing struct {
	file string
	// scope is what was listed, if that is known; keys are the ids in it and their groups'.
	scope resourceid.ID
	keys  map[string]bool
}

type resource struct {
	id           resourceid.ID
	resourceType string
	// exists is false for a mere step in a longer id, such as blobServices/default.
	exists bool
	place  result.Citation
	// addresses are those under which Terraform manages it; attached are those that have no id of their own.
	addresses, attached []string
	values              terraform.Values
	// inline says that its parent's attributes show it, so that the plan does too.
	inline      bool
	destroyedBy *change

	parent, owner *resource
	children      []*resource
	dependants    []dependant
	locks         []*resource
}

type dependant struct {
	*resource
	// byProvider is true when only a Terraform destroy removes it with its owner.
	byProvider bool
}

func (e *estate) find(id resourceid.ID) *resource { return e.byKey[id.Key()] }

func (e *estate) node(id resourceid.ID) *resource {
	if found := e.find(id); found != nil || id.IsZero() {
		return found
	}
	r := &resource{id: id, resourceType: id.Type(), parent: e.node(id.Parent())}
	e.byKey[id.Key()] = r
	if r.parent != nil {
		r.parent.children = append(r.parent.children, r)
	}
	if id.IsGroup() {
		addTo(e.groups, strings.ToLower(id.Name()), id.Subscription())
	}
	return r
}

// add records that id exists, and so do its group and the top-level resource above it.
func (e *estate) add(id resourceid.ID, place result.Citation) *resource {
	r := e.node(id)
	if r.exists {
		r.id = resourceid.BetterSpelled(r.id, id)
	}
	for step := r; step != nil; step = step.parent {
		if !step.exists && (step == r || step.isTopLevel() || step.id.IsGroup()) {
			step.exists, step.place = true, place
		}
	}
	return r
}

func (r *resource) isTopLevel() bool { return r.parent != nil && r.parent.id.IsGroup() }

func (r *resource) is(resourceType string) bool {
	return strings.EqualFold(r.resourceType, resourceType)
}

// address is the one under which Terraform will still know it, if there are several.
func (r *resource) address() string {
	for _, address := range r.addresses {
		if r.destroyedBy == nil || address != r.destroyedBy.Address {
			return address
		}
	}
	return strings.Join(r.addresses, "")
}

// walk visits what exists below r, parents first.
func (r *resource) walk(visit func(*resource)) {
	for _, child := range r.children {
		if child.exists {
			visit(child)
		}
		child.walk(visit)
	}
}

// all returns what exists, in the order of ids.
func (e *estate) all() []*resource {
	all := slices.DeleteFunc(slices.Collect(maps.Values(e.byKey)), func(r *resource) bool { return !r.exists })
	slices.SortFunc(all, func(x, y *resource) int { return compareIDs(x.id, y.id) })
	return all
}

func compareIDs(x, y resourceid.ID) int { return cmp.Compare(x.Key(), y.Key()) }

// lock returns a lock that stops r's deletion and outlasts the plan: one on r, above it or below it.
func (r *resource) lock() *resource {
	var found *resource
	look := func(at *resource) {
		for _, lock := range at.locks {
			if lock.destroyedBy == nil {
				found = cmp.Or(found, lock)
			}
		}
	}
	for above := r; above != nil; above = above.parent {
		look(above)
	}
	r.walk(look)
	return found
}
