package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// inlineList is a list of children that a write to their parent replaces whole.
type inlineList struct {
	parentType string
	// attribute and attributeKey name the list and its elements in azurerm; property and propertyKey in Azure.
	attribute, attributeKey, property, propertyKey string
	// segment comes before an element's key in its id. Access policies have only Terraform's made-up id.
	segment      string
	areResources bool
}

const networkType = "Microsoft.Network/virtualNetworks"

// keepsOmittedSubnets is the first API version reported to leave subnets alone when the list is left out.
const keepsOmittedSubnets = "2023-11-01"

var inlineLists = []inlineList{
	{networkType, "subnet", "name", "subnets", "name", "subnets", true},
	{"Microsoft.Network/networkSecurityGroups", "security_rule", "name", "securityRules", "name", "securityRules", true},
	{"Microsoft.Network/routeTables", "route", "name", "routes", "name", "routes", true},
	{"Microsoft.KeyVault/vaults", "access_policy", "object_id", "accessPolicies", "objectId", "objectId", false},
}

func inlineListsOf(resourceType string) []inlineList {
	for i, list := range inlineLists {
		if strings.EqualFold(list.parentType, resourceType) {
			return inlineLists[i : i+1]
		}
	}
	return nil
}

func (l inlineList) childID(parent resourceid.ID, key string) resourceid.ID {
	return resourceid.From(parent.String() + "/" + l.segment + "/" + key)
}

// keysIn names the elements in azurerm's attributes. Whole is false if some have no name yet.
func (l inlineList) keysIn(values terraform.Values) (keys []string, whole bool) {
	whole = true
	for _, block := range values.Blocks(l.attribute) {
		if key := block.Text(l.attributeKey); key != "" {
			keys = append(keys, key)
		} else {
			whole = false
		}
	}
	return keys, whole
}

// listIn reads the list from a request or a resource as Azure writes it.
func (l inlineList) listIn(request body) template.List {
	elements, known := request.at("properties", l.property)
	list := template.List{Written: elements.Exists(), Known: known}
	for _, element := range elements.Array() {
		key, known := body{element}.at(l.propertyKey)
		list.Keys, list.Known = append(list.Keys, key.Str), list.Known && known && key.Type == gjson.String
	}
	return list
}

// existing names the elements that the evidence shows a parent to have.
func (l inlineList) existing(parent *resource) []string {
	keys, _ := l.keysIn(parent.values)
	for _, child := range parent.children {
		if child.exists && child.id.Equal(l.childID(parent.id, child.id.Name())) {
			keys = append(keys, child.id.Name())
		}
	}
	return keys
}

func dropThreat(writer string, parent *resource, list inlineList) *threat {
	return &threat{
		rule:   RuleInlineDrop,
		action: fmt.Sprintf("%s writes %s with its list of %s replaced whole", writer, parent.id.Name(), list.property),
		remedy: "List every child in the parent, or none: do not mix inline children with separate resources. No delete will show in the plan or the Activity Log.",
	}
}

// inlineDrops covers updates whose new list lacks children that exist.
func (a *analysis) inlineDrops() {
	for _, c := range a.changes {
		parent := a.estate.find(c.target)
		if !c.Actions.Update() || parent == nil || c.JSON == nil {
			continue
		}
		for _, list := range inlineListsOf(parent.resourceType) {
			var next template.List
			old, _ := list.keysIn(c.Before)
			if c.Type == "azapi_resource" {
				next, old = list.listIn(c.view(after).body()), append(list.existing(parent), list.listIn(c.view(before).body()).Keys...)
			} else if _, next.Written = c.After[list.attribute]; next.Written {
				next.Keys, next.Known = list.keysIn(c.After)
			} else {
				next.Written = c.isUnknown(list.attribute) && !c.leavesOut(list.attribute)
			}
			if _, version := c.azapiType(); next.Written || c.Type == "azapi_resource" {
				a.drop(a.raiseFor(c, dropThreat(c.Address, parent, list)), parent, list, old, next, version)
			}
		}
	}
}

// templateDrops is the same for a template that declares an existing parent, in either mode.
func (a *analysis) templateDrops(d *Deployment) {
	if d.expansion == nil {
		return
	}
	for _, declared := range d.expansion.Resources {
		parent := a.estate.find(declared.ID)
		// A declaration with no properties at all is no complete request.
		if parent == nil || parent.destroyedBy != nil || !declared.HasProperties() {
			continue
		}
		for _, list := range inlineListsOf(parent.resourceType) {
			old := slices.DeleteFunc(list.existing(parent), func(key string) bool {
				again, _ := d.expansion.Declares(list.childID(parent.id, key))
				return again
			})
			t := dropThreat(d.title(), parent, list)
			t.address, t.subject, t.evidence = d.Address, parent.id, a.citations(d)
			if d.Address == "" {
				t.cause = result.CauseDirect
			}
			if t.evidence[0].Line > 0 {
				t.evidence[0].Line = declared.Line
			}
			a.drop(a.raise(t), parent, list, old, declared.List(list.property, list.propertyKey), declared.APIVersion())
		}
	}
}

func (a *analysis) drop(t *threat, parent *resource, list inlineList, old []string, next template.List, apiVersion string) {
	v := goes(fmt.Sprintf("the new list of %s of %s leaves it out", list.property, parent.id.Name()))
	switch isNetwork := list.parentType == networkType; {
	case !next.Written && isNetwork && apiVersion >= keepsOmittedSubnets:
		return
	case !next.Written && isNetwork && apiVersion != "":
		v = goes(fmt.Sprintf("%s is written without subnets, in an API version before %s", parent.id.Name(), keepsOmittedSubnets))
	case !next.Written:
		v = unsure(fmt.Sprintf("%s is written without its %s, which may drop them", parent.id.Name(), list.property))
	case !next.Known:
		v = unsure(fmt.Sprintf("the new list of %s of %s is not wholly known", list.property, parent.id.Name()))
	}
	kept := map[string]bool{}
	for _, key := range next.Keys {
		kept[strings.ToLower(key)] = true
	}
	for _, key := range old {
		if !kept[strings.ToLower(key)] && key != "" {
			child := a.estate.add(list.childID(parent.id, key), cmp.Or(parent.place, t.evidence[0]))
			a.take(t, child, v, result.ViaParent, parent.id)
		}
	}
}
