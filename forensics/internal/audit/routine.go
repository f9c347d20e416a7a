package audit

import (
	"slices"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/identity"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// routine sets aside what needs no finding: planned destroys, Azure's housekeeping,
// and a known pipeline's small deletes when its Terraform files are not at hand.
func (a *audit) routine(o *origin, deletions []*deletion) []*deletion {
	if o.Cause == result.CauseTerraform && o.Unplanned == 0 {
		a.countRoutine("planned", deletions)
		return nil
	}
	rest, housekeeping := withTheirChains(deletions, func(d *deletion) bool { return !a.isHousekeeping(d) })
	a.countRoutine("housekeeping", housekeeping)
	if o.Cause != result.CauseDirect || a.identityOf(o.Actor) == nil || len(a.appliesOf(o.Actor)) > 0 {
		return rest
	}
	// What follows close on a sweep may be its tail, in a log that no longer shows the deployment.
	rest, everyday := withTheirChains(rest, func(d *deletion) bool { return a.isWeighty(d) || a.inBurst(d, "") })
	a.countRoutine("pipeline", everyday)
	return rest
}

func (a *audit) countRoutine(kind string, deletions []*deletion) {
	if len(deletions) > 0 {
		a.r.Audit.Routine = append(a.r.Audit.Routine, result.Routine{
			Kind: kind, Caller: a.analysis.Callers.Name(deletions[0].Root().Actor()), Resources: each(resourcesOf(deletions), resourceid.ID.String),
		})
	}
}

// isWeighty reports whether a delete deserves a look whoever sent it: it takes data, a
// group or a lock, or a deployment that may be Complete could have sent it.
func (a *audit) isWeighty(d *deletion) bool {
	return holdsData(d) || d.Resource.IsGroup() || d.Via == result.ViaResourceGroup || d.Resource.Is(arm.LockType) || len(a.analysis.Rivals(d)) > 0
}

func (a *audit) isHousekeeping(d *deletion) bool {
	root := d.Root()
	known := a.identityOf(root.Actor())
	isScaleIn := root.Resource.Is("Microsoft.Compute/virtualMachineScaleSets/virtualMachines") && !identity.IsPerson(a.analysis.Callers.Name(root.Actor()))
	if d.Cause != result.CauseDirect || !d.Housekeeping && !isScaleIn && (known == nil || !known.Service) {
		return false
	}
	// A cluster's nodes come and go with their disks.
	isNodeDisk := d.Resource.Is("Microsoft.Compute/disks") && (d != root || catalog.IsManagedGroup(d.Resource.Group()))
	return isNodeDisk || !a.isWeighty(d)
}

func (a *audit) identityOf(actor identity.Actor) *result.Identity {
	at := slices.IndexFunc(a.Identities, func(known result.Identity) bool { return a.isCaller(known.ID, actor) })
	if at < 0 {
		return nil
	}
	return &a.Identities[at]
}

func (a *audit) isCaller(spelling string, actor identity.Actor) bool {
	return actor != "" && a.analysis.Callers.Find(spelling) == actor
}
