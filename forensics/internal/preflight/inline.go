package preflight

import (
	"fmt"
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/effect"
	"github.com/azforensics/azforensics/forensics/result"
)

func dropThreat(writer string, w effect.ParentWrite) *threat {
	return &threat{
		rule:   RuleInlineDrop,
		action: fmt.Sprintf("%s writes %s with its list of %s replaced whole", writer, w.Parent.ID.Name(), w.List.Property),
		remedy: "List every child in the parent, or none: do not mix inline children with separate resources. No delete will show in the plan or the Activity Log.",
	}
}

// inlineDrops covers updates whose new list lacks children that exist.
func (a *analysis) inlineDrops() {
	for _, c := range a.changes {
		if w, mayDrop := effect.UpdateOf(a.estate, c.Change); mayDrop {
			a.raiseFor(c, dropThreat(c.Address, w)).Write(w, c.Place)
		}
	}
}

// templateDrops is the same for a template that declares an existing parent, in either mode.
func (a *analysis) templateDrops(d *Deployment) {
	expansion := d.contents.Expansion
	if expansion == nil {
		return
	}
	for _, declared := range expansion.Resources {
		parent := a.estate.Node(declared.ID)
		// A declaration with no properties at all is no complete request.
		if !a.estate.Stands(parent) || a.estate.Leaving(parent) || !declared.HasProperties() {
			continue
		}
		list := catalog.Of(parent.Type).Inline
		if list == nil {
			continue
		}
		w := effect.ParentWrite{Parent: parent, List: list, Next: declared.List(list.Property, list.PropertyKey), APIVersion: declared.APIVersion()}
		w.Old = slices.DeleteFunc(effect.InlineChildren(a.estate, parent, list), func(key string) bool {
			again, _ := expansion.Declares(list.ChildID(parent.ID, key))
			return again
		})
		t := dropThreat(d.title(), w)
		t.address, t.subject, t.evidence = d.Address, parent.ID, a.citations(d)
		if d.Address == "" {
			t.cause = result.CauseDirect
		}
		if t.evidence[0].Line > 0 {
			t.evidence[0].Line = declared.Line
		}
		a.raise(t).Write(w, d.Place)
	}
}
