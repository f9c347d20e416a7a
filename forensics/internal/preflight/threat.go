package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// threat is one action, with all that it does to resources.
type threat struct {
	rule  string
	cause result.Cause
	// address and subject name what sets it off.
	address  string
	subject  resourceid.ID
	evidence []result.Citation
	// action opens the finding's message, as in "X deploys to G in Complete mode".
	action          string
	remedy, snippet string
	// message, if set, is the whole message.
	message string
	// severity is raised one step when data is lost.
	severity result.Severity
	// alarms picks the outcomes that a reviewer must hear of. The default is the losses that the plan does not show.
	alarms func(*outcome) bool

	outcomes []*outcome
	reached  map[*resource]*outcome
}

// outcome is what one threat does to one resource.
type outcome struct {
	result.Prediction
	// resource is nil for what is not yet made, or is not Azure's.
	resource *resource
	// slot is its key among the analysis's outcomes.
	slot string
	// with is the outcome that this one follows from.
	with *outcome
	// doubt says what leaves a cannot-tell open, when no gap of its own does.
	doubt string
}

// verdict is a fate with its reason.
type verdict struct {
	fate result.Fate
	why  string
}

func goes(why string) verdict   { return verdict{result.FateDelete, why} }
func stays(why string) verdict  { return verdict{result.FateKeep, why} }
func unsure(why string) verdict { return verdict{result.FateCannotTell, why} }

var fateOrder = []result.Fate{result.FateDelete, result.FateAtRisk, result.FateCannotTell, result.FateKeep}

func compareFates(x, y result.Fate) int {
	return cmp.Compare(slices.Index(fateOrder, x), slices.Index(fateOrder, y))
}

func (o *outcome) isLoss() bool { return o.Fate == result.FateDelete || o.Fate == result.FateAtRisk }

func isHiddenLoss(o *outcome) bool { return o.isLoss() && !o.Planned }

// raise registers a threat, which has the default cause, severity and alarms unless it sets them.
func (a *analysis) raise(t *threat) *threat {
	t.cause, t.severity = cmp.Or(t.cause, result.CauseTerraform), cmp.Or(t.severity, result.SeverityMedium)
	if t.alarms == nil {
		t.alarms = isHiddenLoss
	}
	if source, ok := a.options.Sources.Place(blockAddress(t.address)); ok {
		t.evidence = append([]result.Citation{source.Showing("declares " + blockAddress(t.address))}, t.evidence...)
	}
	a.threats = append(a.threats, t)
	return t
}

// raiseFor registers a threat that a planned change sets off.
func (a *analysis) raiseFor(c *change, t *threat) *threat {
	t.address, t.subject, t.evidence = c.Address, c.target, []result.Citation{c.Place.Showing("plans " + c.Address)}
	return a.raise(t)
}

// predict records what t does to r alone. It returns nil if t has already done as much.
func (a *analysis) predict(t *threat, r *resource, v verdict, via result.Via, with resourceid.ID) *outcome {
	earlier := t.reached[r]
	if earlier != nil && compareFates(earlier.Fate, v.fate) <= 0 {
		return nil
	}
	id := r.id.String()
	o := &outcome{resource: r, Prediction: result.Prediction{
		ResourceID: &id, Name: r.id.Name(), ResourceType: r.resourceType, Fate: v.fate, Cause: t.cause, Via: via, DeletedWith: with.String(),
		TerraformAddress: r.address(), TriggeredBy: t.address, Explanation: v.why, HoldsData: catalog.HoldsData(r.resourceType) && !isSystemDatabase(r),
	}}
	if v.fate == result.FateCannotTell {
		o.doubt = v.why
	}
	if v.fate != result.FateKeep {
		o.Attached = slices.Sorted(slices.Values(r.attached))
	}
	if earlier != nil {
		*earlier = *o
		o = earlier
	} else {
		if t.reached == nil {
			t.reached = map[*resource]*outcome{}
		}
		t.reached[r], t.outcomes = o, append(t.outcomes, o)
	}
	a.keepWorst(r.id.Key(), o)
	return o
}

// predictUnmade records an outcome for something that has no Azure id, under a key of its own.
func (a *analysis) predictUnmade(t *threat, key string, p result.Prediction) *outcome {
	p.Cause, p.TriggeredBy, p.Via = t.cause, t.address, cmp.Or(p.Via, result.ViaItself)
	p.HoldsData = catalog.HoldsData(p.ResourceType)
	o := &outcome{Prediction: p}
	if p.Fate == result.FateCannotTell {
		o.doubt = p.Explanation
	}
	t.outcomes = append(t.outcomes, o)
	a.keepWorst(key, o)
	return o
}

func (a *analysis) keepWorst(key string, o *outcome) {
	o.slot = key
	if worst := a.outcomes[key]; worst == nil || compareFates(o.Fate, worst.Fate) < 0 {
		a.outcomes[key] = o
	}
}

// take records r's fate, and the same for everything that would go with it.
// What the plan destroys anyway is left to the plan.
func (a *analysis) take(t *threat, r *resource, v verdict, via result.Via, with resourceid.ID) *outcome {
	if r.destroyedBy != nil {
		return nil
	}
	o := a.predict(t, r, v, via, with)
	if o != nil && v.fate != result.FateKeep {
		a.takeChildren(t, o, r)
		for _, owned := range r.dependants {
			if !owned.byProvider {
				a.takeDependant(t, o, owned.resource, o.Fate)
			}
		}
	}
	return o
}

func (a *analysis) takeChildren(t *threat, lost *outcome, under *resource) {
	via, why := result.ViaParent, "goes with its parent "
	if lost.resource.id.IsGroup() {
		via, why = result.ViaResourceGroup, "goes with its group "
	}
	for _, child := range under.children {
		if !child.exists {
			a.takeChildren(t, lost, child)
		} else if o := a.take(t, child, verdict{lost.Fate, why + lost.Name}, via, lost.resource.id); o != nil {
			o.with, o.doubt = lost, ""
			o.Planned = lost.Planned && child.inline && len(child.addresses) == 0
		}
	}
}

func (a *analysis) takeDependant(t *threat, owner *outcome, owned *resource, fate result.Fate) {
	if o := a.take(t, owned, verdict{fate, "goes with its owner " + owner.Name}, result.ViaOwner, owner.resource.id); o != nil {
		o.with, o.doubt = owner, ""
	}
}

// isSystemDatabase tells the master database, which lists show and nobody can delete.
func isSystemDatabase(r *resource) bool {
	return r.is("Microsoft.Sql/servers/databases") && strings.EqualFold(r.id.Name(), "master")
}

// unlessLocked spares a resource that a lock protects.
func (a *analysis) unlessLocked(r *resource, v verdict) verdict {
	if v.fate == result.FateKeep {
		return v
	}
	if lock := r.lock(); lock != nil {
		a.note("The lock " + lock.id.Name() + " on " + lock.parent.id.Name() + " is all that stops a deletion, and the apply may fail on it.")
		return stays("the lock " + lock.id.Name() + " protects it; otherwise: " + v.why)
	}
	return v
}

func (a *analysis) gap(gap result.Gap) {
	if !slices.Contains(a.gaps, gap) {
		a.gaps = append(a.gaps, gap)
	}
}

func (a *analysis) note(note string) {
	if !slices.Contains(a.notes, note) {
		a.notes = append(a.notes, note)
	}
}
