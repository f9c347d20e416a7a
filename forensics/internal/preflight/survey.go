package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// surveyEstate gathers what exists from plans, states, resource lists and locks.
func (a *analysis) surveyEstate() {
	e := &estate{byKey: map[string]*resource{}, groups: map[string]map[string]bool{}, managedGroups: map[string]map[string]bool{}}
	a.estate = e
	managed := a.managedResources()
	var others []terraform.Resource
	for _, tf := range managed {
		if id, effect := tf.Target(); effect == terraform.Deletes {
			a.armTypes[tf.Type] = e.addManaged(id, tf).resourceType
		} else if effect != terraform.NotAzure {
			others = append(others, tf)
		}
	}
	for _, p := range a.indexed {
		for _, data := range p.data {
			values := terraform.Values(data.AttributeValues)
			if id := values.ID("id"); strings.HasPrefix(data.Type, "azurerm_") && id.IsTopLevel() && strings.EqualFold(id.Name(), values.Text("name")) {
				e.add(id, result.Citation{File: p.File})
			}
		}
	}
	for _, inventory := range a.set.ARM.Inventories {
		e.addInventory(inventory)
	}
	for _, lock := range a.set.ARM.Locks {
		e.addLock(e.add(lock.ID, lock.Place))
	}
	destroyed := map[string]bool{}
	for _, c := range a.changes {
		if c.Destroys() && !c.target.IsZero() {
			e.add(c.target, c.Place).destroyedBy = c
		} else if c.Destroys() {
			destroyed[c.Address] = true
		}
	}
	for _, tf := range others {
		if !destroyed[tf.Address] {
			e.attach(tf)
		}
	}
}

// managedResources is what plans start from, and what states add to that.
func (a *analysis) managedResources() []terraform.Resource {
	var managed []terraform.Resource
	settled := map[string]bool{}
	for _, p := range a.indexed {
		managed = append(managed, p.Prior...)
		for _, drift := range p.Drift {
			settled[drift.Before.Text("id")] = true
		}
	}
	for _, tf := range managed {
		settled[tf.Values.Text("id")] = true
	}
	for _, state := range a.set.Terraform.States {
		for _, tf := range state.Resources {
			if !settled[tf.Values.Text("id")] {
				managed = append(managed, tf)
			}
		}
	}
	return managed
}

func (e *estate) addManaged(id resourceid.ID, tf terraform.Resource) *resource {
	r := e.add(id, tf.Place)
	r.values, r.place = tf.Values, tf.Place
	if !slices.Contains(r.addresses, tf.Address) {
		r.addresses = append(r.addresses, tf.Address)
	}
	addTo(e.managedGroups, strings.ToLower(id.Group().Name()), id.Subscription())
	if r.is(arm.LockType) {
		e.addLock(r)
	}
	for _, list := range inlineListsOf(r.resourceType) {
		names, _ := list.keysIn(tf.Values)
		for _, name := range names {
			if list.AreResources {
				e.add(list.ChildID(id, name), tf.Place).inline = true
			}
		}
	}
	for _, owned := range tf.Dependants() {
		e.own(r, e.add(owned.ID, tf.Place), owned.ByProvider)
	}
	return r
}

func (e *estate) own(owner, owned *resource, byProvider bool) {
	if owned.owner == nil && owner != owned {
		owned.owner = owner
		owner.dependants = append(owner.dependants, dependant{owned, byProvider})
	}
}

func (e *estate) addInventory(inventory arm.Inventory) {
	list := listing{file: inventory.File, scope: inventory.Scope, keys: map[string]bool{}}
	for _, entry := range inventory.Resources {
		r := e.add(entry.ID, entry.Place)
		if !entry.ID.IsGroup() {
			list.keys[entry.ID.Key()], list.keys[entry.ID.Group().Key()] = true, true
		}
		switch {
		case entry.ManagedBy.IsZero():
		case r.is(diskType):
			// A disk names the machine that it is attached to, and outlives it.
			r.owner = cmp.Or(r.owner, e.node(entry.ManagedBy))
		default:
			e.own(e.node(entry.ManagedBy), r, false)
		}
	}
	if !inventory.Partial {
		e.listings = append(e.listings, list)
	}
}

const diskType = "Microsoft.Compute/disks"

func (e *estate) addLock(lock *resource) {
	if lock.parent != nil && !slices.Contains(lock.parent.locks, lock) {
		lock.parent.locks = append(lock.parent.locks, lock)
	}
}

// attach files an association, secret or the like under the resource that holds it.
func (e *estate) attach(tf terraform.Resource) {
	own, _, _ := strings.Cut(tf.Values.Text("id"), "|")
	for _, id := range []resourceid.ID{resourceid.From(own), tf.Values.ID("key_vault_id"), tf.Values.ID("storage_account_id"), tf.Values.ID("configuration_store_id")} {
		for ; !id.IsZero() && !id.IsGroup(); id = id.Parent() {
			if holder := e.find(id); holder != nil && holder.exists {
				holder.attached = append(holder.attached, tf.Address)
				return
			}
		}
	}
}
