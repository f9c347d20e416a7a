package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/result"
)

// inlineList reads a list of children that a write to their parent replaces whole.
type inlineList struct{ *catalog.InlineList }

func inlineListsOf(resourceType string) []inlineList {
	if list := catalog.Of(resourceType).Inline; list != nil {
		return []inlineList{{list}}
	}
	return nil
}

// keysIn names the elements in azurerm's attributes. Whole is false if some have no name yet.
func (l inlineList) keysIn(values terraform.Values) (keys []string, whole bool) {
	whole = true
	for _, block := range values.Blocks(l.Attribute) {
		if key := block.Text(l.AttributeKey); key != "" {
			keys = append(keys, key)
		} else {
			whole = false
		}
	}
	return keys, whole
}

// listIn reads the list from a request or a resource as Azure writes it.
func (l inlineList) listIn(request body) template.List {
	elements, known := request.at("properties", l.Property)
	list := template.List{Written: elements.Exists(), Known: known}
	for _, element := range elements.Array() {
		key, known := body{element}.at(l.PropertyKey)
		list.Keys, list.Known = append(list.Keys, key.Str), list.Known && known && key.Type == gjson.String
	}
	return list
}

// existing names the elements that the evidence shows a parent to have.
func (l inlineList) existing(parent *resource) []string {
	keys, _ := l.keysIn(parent.values)
	for _, child := range parent.children {
		if child.exists && child.id.Equal(l.ChildID(parent.id, child.id.Name())) {
			keys = append(keys, child.id.Name())
		}
	}
	return keys
}

func dropThreat(writer string, parent *resource, list inlineList) *threat {
	return &threat{
		rule:   RuleInlineDrop,
		action: fmt.Sprintf("%s writes %s with its list of %s replaced whole", writer, parent.id.Name(), list.Property),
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
			} else if _, next.Written = c.After[list.Attribute]; next.Written {
				next.Keys, next.Known = list.keysIn(c.After)
			} else {
				next.Written = c.isUnknown(list.Attribute) && !c.leavesOut(list.Attribute)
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
				again, _ := d.expansion.Declares(list.ChildID(parent.id, key))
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
			a.drop(a.raise(t), parent, list, old, declared.List(list.Property, list.PropertyKey), declared.APIVersion())
		}
	}
}

func (a *analysis) drop(t *threat, parent *resource, list inlineList, old []string, next template.List, apiVersion string) {
	v := goes(fmt.Sprintf("the new list of %s of %s leaves it out", list.Property, parent.id.Name()))
	switch isDocumented := list.KeptIfOmittedSince != ""; {
	case !next.Written && isDocumented && apiVersion >= list.KeptIfOmittedSince:
		return
	case !next.Written && isDocumented && apiVersion != "":
		v = goes(fmt.Sprintf("%s is written without %s, in an API version before %s", parent.id.Name(), list.Property, list.KeptIfOmittedSince))
	case !next.Written:
		v = unsure(fmt.Sprintf("%s is written without its %s, which may drop them", parent.id.Name(), list.Property))
	case !next.Known:
		v = unsure(fmt.Sprintf("the new list of %s of %s is not wholly known", list.Property, parent.id.Name()))
	}
	kept := map[string]bool{}
	for _, key := range next.Keys {
		kept[strings.ToLower(key)] = true
	}
	for _, key := range old {
		if !kept[strings.ToLower(key)] && key != "" {
			child := a.estate.add(list.ChildID(parent.id, key), cmp.Or(parent.place, t.evidence[0]))
			a.take(t, child, v, result.ViaParent, parent.id)
		}
	}
}
