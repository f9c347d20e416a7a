package preflight

import (
	"fmt"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/azcli"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// listingsOf returns the lists that cover a group. A saved list that holds nothing
// of it may be of some other group, so it does not show that this one is empty.
func (e *estate) listingsOf(group resourceid.ID) []listing {
	return slices.DeleteFunc(slices.Clone(e.listings), func(list listing) bool {
		return !list.keys[group.Key()] && !list.scope.Equal(group) && !group.Under(list.scope)
	})
}

// lacks reports whether a list shows that a top-level resource does not exist.
func (e *estate) lacks(id resourceid.ID) bool {
	top := id
	for !top.IsZero() && !top.IsTopLevel() {
		top = top.Parent()
	}
	known := e.find(top)
	return catalog.IsListed(top.Type()) && (known == nil || !known.exists) && len(e.listingsOf(top.Group())) > 0
}

// requireListing raises a gap unless everything in the group is in sight.
func (a *analysis) requireListing(group resourceid.ID) {
	lists := a.estate.listingsOf(group)
	if len(lists) == 0 {
		if len(a.estate.listings) == 0 || !a.createsGroup(group) {
			a.gap(result.Gap{
				Code: GapNoResourceList, Remedy: listCommand(group),
				Message: fmt.Sprintf("No resource list covers the group %s, so what Terraform does not manage there cannot be seen.", group.Name()),
			})
		}
		return
	}
	var missing []string
	for _, r := range a.estate.node(group).children {
		isListed := slices.ContainsFunc(lists, func(list listing) bool { return list.keys[r.id.Key()] })
		if !isListed && len(r.addresses) > 0 && len(a.indexed) > 0 && catalog.IsListed(r.resourceType) {
			missing = append(missing, r.id.Name())
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		a.gapForUnlisted(group, phrase.Some(missing, mostNamed)+", which Terraform has there")
	}
}

// gapForUnlisted doubts a saved list that lacks something known from elsewhere. A live one is believed.
func (a *analysis) gapForUnlisted(group resourceid.ID, what string) {
	lists := a.estate.listingsOf(group)
	if !slices.ContainsFunc(lists, func(list listing) bool { return !list.scope.IsZero() }) {
		a.gap(result.Gap{
			Code: GapStaleResourceList, File: lists[0].file, Remedy: listCommand(group),
			Message: fmt.Sprintf("The list of %s lacks %s. It may be old or filtered, and lack more.", group.Name(), what),
		})
	}
}

func listCommand(group resourceid.ID) string {
	known := azcli.Values{}
	if !isWhole(group) {
		known["subscription"] = ""
	}
	return azcli.For(group, "az resource list --subscription {subscription} --resource-group {group}", known).Into("resources.json")
}

// createsGroup reports whether the plan makes the group, which the provider refuses to do if it exists.
func (a *analysis) createsGroup(group resourceid.ID) bool {
	return slices.ContainsFunc(a.changes, func(c *change) bool {
		return c.Type == "azurerm_resource_group" && c.Actions.Create() && a.groupNamed(c, c.After.Text("name")).Equal(group)
	})
}
