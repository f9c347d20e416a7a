// Package recovery says which lost resources can come back, by when and how.
package recovery

import (
	"slices"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// A loss is one deletion on its way to becoming a step of the plan.
type loss struct {
	deletion *result.Deletion
	id       resourceid.ID
	// kind is the resource type in lower case.
	kind string
	way  catalog.WayBack
	// purge is the feature by which a destroy could have purged it.
	purge catalog.Feature
	step  result.Recovery
	// after is the nearest group or parent that was lost too.
	after *loss
	// needed is true for a group that holds something with a way back.
	needed bool
}

var unknownWayBack = catalog.WayBack{Prospect: result.ProspectUnknown, How: "No restore is known for this type. Microsoft support may know of one."}

type planner struct {
	files    terraform.Files
	settings func() map[string]terraform.Values
	now      time.Time
}

// Plan gives a step for each resource that was deleted, and for each unfinished
// delete that starts a deadline, in the order in which to act. Terraform's files,
// which may be empty, give locations and retention settings.
func Plan(deletions []result.Deletion, files terraform.Files, now time.Time) []result.Recovery {
	p := planner{files, sync.OnceValue(func() map[string]terraform.Values { return settingsByID(files) }), now}
	losses := gather(deletions)
	latest := make(map[string]*loss, len(losses))
	for _, l := range losses {
		for parent := l.id.Parent(); !parent.IsZero() && l.after == nil; parent = parent.Parent() {
			if lost := latest[parent.Key()]; lost != nil && wentTogether(l.deletion, lost.deletion) {
				l.after = lost
			}
		}
		p.assess(l)
		latest[l.id.Key()] = l
	}
	return inOrder(losses)
}

// gather lists the losses with parents before their children.
func gather(deletions []result.Deletion) []*loss {
	losses := make([]*loss, 0, len(deletions))
	for i := range deletions {
		d := &deletions[i]
		id := resourceid.From(d.ResourceID)
		kind := strings.ToLower(typeOf(d, id))
		record := catalog.Of(kind)
		documented := record.WayBack
		if documented.Prospect == "" {
			documented = unknownWayBack
		}
		if d.Outcome == result.OutcomeDeleted || d.Outcome == result.OutcomeInProgress && documented.Shortest > 0 {
			losses = append(losses, &loss{deletion: d, id: id, kind: kind, way: documented, purge: record.Purge})
		}
	}
	slices.SortFunc(losses, func(a, b *loss) int {
		if order := strings.Compare(a.id.Key(), b.id.Key()); order != 0 {
			return order
		}
		return compareTimes(a.deletion.Time, b.deletion.Time)
	})
	return losses
}

func typeOf(d *result.Deletion, id resourceid.ID) string {
	if d.ResourceType != "" {
		return d.ResourceType
	}
	return id.Type()
}

// wentTogether is false for a child deleted from a parent that had already been made again.
func wentTogether(child, parent *result.Deletion) bool {
	return !parent.Recreated || child.Via != result.ViaItself || compareTimes(child.Time, parent.Time) <= 0
}

func (p planner) assess(l *loss) {
	d := l.deletion
	var settings terraform.Values
	if l.way.Prospect.Open() || l.way.Command != "" {
		settings = p.settings()[l.id.Key()]
	}
	l.way = narrow(l.way, settings)
	if settings.Flag("purge_protection_enabled") {
		l.purge = catalog.Feature{}
	}
	l.step = result.Recovery{
		ResourceID: d.ResourceID, ResourceType: typeOf(d, l.id), DeletedAt: d.Time, HoldsData: catalog.HoldsData(l.kind),
		Prospect: l.way.Prospect, How: l.way.How, Source: l.way.Source,
	}
	l.step.Reapply = reapply(d, l.step.HoldsData)
	if l.after != nil {
		l.step.After = l.after.deletion.ResourceID
	}
	if !l.followParent() && !l.closeEarly() {
		p.count(l)
	}
	if l.way.HoldsName && l.step.Prospect.Open() && l.step.Reapply == result.ReapplyEmpty {
		l.step.Reapply = result.ReapplyNameHeld
	}
	if l.step.Prospect.Open() && !l.step.WithParent || l.id.IsGroup() && !d.Recreated && !l.isManagedGroup() {
		l.step.Arguments = fill(l.way.Command, l.id, settings.Text("location"), d.Time)
		l.step.Command = shellescape.QuoteCommand(l.step.Arguments)
	}
}

// followParent settles a child whose fate is its lost parent's.
func (l *loss) followParent() bool {
	parent := l.after
	// A role assignment or other extension is not part of what it is attached to.
	if parent == nil || !strings.HasPrefix(l.kind, parent.kind+"/") {
		return false
	}
	switch {
	case parent.step.Prospect.Open() && (parent.way.BringsChildren || parent.step.WithParent) && l.deletion.Via != result.ViaItself:
		l.step.WithParent, l.step.How = true, "It comes back with its parent."
	case parent.step.Prospect.Open() && parent.way.BringsChildren:
		l.step.Prospect, l.step.How = result.ProspectUnknown, "It was deleted on its own before its parent, so restoring the parent may not bring it back."
		return true
	case !parent.step.Prospect.Open() && (l.way.Prospect.Open() || parent.way.BringsChildren):
		l.step.How = "It cannot come back without its parent."
	default:
		return false
	}
	l.step.Prospect, l.step.Deadline, l.step.Source = parent.step.Prospect, parent.step.Deadline, parent.step.Source
	return true
}

func (l *loss) isManagedGroup() bool { return l.id.IsGroup() && l.deletion.Via == result.ViaOwner }

// closeEarly settles what was put beyond its usual way back.
func (l *loss) closeEarly() bool {
	switch d := l.deletion; {
	case d.Purged:
		l.step.Prospect, l.step.How = result.ProspectPurged, "The soft-deleted copy was purged. Only a backup of your own can bring it back."
	case d.Recreated && l.way.ForfeitedByName:
		l.step.Prospect, l.step.How = result.ProspectNone, "An account of this name was made again, which forfeits the old one. Unless that was a restore, only a backup of your own can bring the data back."
	case d.Recreated && l.way.HoldsName:
		l.step.Prospect, l.step.How = result.ProspectUnknown, "The name is in use again, so the old resource was either recovered or purged. Check what the new one holds."
	case l.isManagedGroup():
		l.step.How = "An Azure service made this group for its owner, and makes another with it. Do not create it yourself."
	case l.after != nil && l.after.isManagedGroup() && l.way.Prospect.Open():
		l.step.Prospect, l.step.How = result.ProspectUnknown, "It lay in a group that an Azure service managed, where you cannot restore it. Ask Microsoft support."
	case d.Recreated && l.id.IsGroup():
		l.step.How = "A group cannot be restored. This one has been made again."
	case l.way.LostWithGroup && l.after != nil:
		l.step.Prospect, l.step.How = result.ProspectNone, "An Automation account cannot be restored once its group is deleted."
	default:
		return false
	}
	return true
}

// count sets the deadline, and says what makes an open way back less sure.
func (p planner) count(l *loss) {
	d, step := l.deletion, &l.step
	if !step.Prospect.Open() {
		return
	}
	if step.Window = duration(l.way.Shortest); l.way.Longest > 0 {
		step.Window += " to " + duration(l.way.Longest)
	}
	doubt := func(why string) { step.Prospect, step.How = result.ProspectConditional, step.How+" "+why }
	if d.Cause == result.CauseTerraform && d.Via == result.ViaItself && mayPurge(p.files.Plans, l.purge) {
		doubt("Terraform destroyed it, and purges it too if " + l.purge.Name + " is on, as it may be by default.")
	}
	if d.Recreated {
		doubt("The name is in use again by a new, empty resource, which may stand in the way.")
	}
	if d.Outcome == result.OutcomeInProgress {
		doubt("The delete had not finished where the evidence ends: check that it is gone.")
	}
	if d.Time == nil {
		doubt("The evidence does not say when it was deleted, so the deadline is not known.")
		return
	}
	earliest, last := d.Time.Add(l.way.Shortest), d.Time.Add(max(l.way.Shortest, l.way.Longest))
	switch {
	case p.now.Before(earliest):
		step.Deadline = &earliest
		if last.After(earliest) {
			step.How += " The deadline assumes the shortest retention."
		}
	case p.now.Before(last):
		step.Deadline = &last
		doubt("The deadline assumes the longest retention: the shortest has passed.")
	default:
		step.Prospect, step.Deadline = result.ProspectExpired, &last
		step.How = "The window of " + duration(last.Sub(*d.Time)) + " has passed. Ask Microsoft support all the same, or use a backup of your own."
	}
	// What is restored on its parent is lost when the parent is.
	if parent := l.after; step.Prospect.Open() && parent != nil && parent.step.Deadline != nil && parent.step.Deadline.Before(*step.Deadline) {
		step.Deadline = parent.step.Deadline
	}
}

func reapply(d *result.Deletion, holdsData bool) result.Reapply {
	ownDestroy := d.Cause == result.CauseTerraform && d.Via == result.ViaItself
	switch {
	case d.Recreated:
		return result.ReapplyDone
	// A replacement under another name leaves the old one out of the configuration.
	case ownDestroy && (strings.HasPrefix(d.Reason, "delete_because") || slices.Contains(d.ForcedBy, "name") || slices.Contains(d.ForcedBy, "resource_group_name")):
		return result.ReapplyRemoved
	case d.InState == nil, ownDestroy && d.Reason == "" && len(d.ForcedBy) == 0:
		return result.ReapplyUnknown
	case *d.InState && holdsData:
		return result.ReapplyEmpty
	case *d.InState:
		return result.ReapplyRebuilds
	case d.Via == result.ViaParent, d.Via == result.ViaOwner, d.Via == result.ViaTemplateDestroy:
		return result.ReapplyWithOwner
	}
	return result.ReapplyUnmanaged
}
