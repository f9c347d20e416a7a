package preflight

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// sweep is one Complete-mode run over a group.
type sweep struct {
	*analysis
	threat     *threat
	deployment *Deployment
	// condition, if not "", is what the sweep hangs on; it makes every loss a cannot-tell.
	condition string
}

func (a *analysis) completeMode(d *Deployment) {
	s := sweep{analysis: a, deployment: d, threat: a.raise(&threat{
		rule: RuleCompleteMode, cause: result.CauseCompleteMode, severity: result.SeverityHigh,
		address: d.Address, subject: d.id(), evidence: a.citations(d),
		action: fmt.Sprintf("%s deploys to %s in Complete mode", d.title(), d.Scope.Name()),
		remedy: "Deploy in Incremental mode, or give the template a resource group of its own.",
	})}
	if d.Address != "" {
		s.threat.snippet = `deployment_mode = "Incremental"`
		if strings.Contains(d.Address, "azapi_") {
			s.threat.snippet = `mode = "Incremental"`
		}
	}
	var conditions []string
	if d.Mode == "" {
		conditions = append(conditions, "the mode is Complete")
	}
	if d.scopeUnknown {
		conditions = append(conditions, "this is the group")
	}
	s.condition = strings.Join(conditions, " and ")
	if s.condition != "" || d.Template == nil && d.Outputs == nil {
		a.gapForUnknowns(d)
	}
	s.run()
	if s.condition != "" || d.expansion == nil {
		// A gap above already says why.
		for _, o := range s.threat.outcomes {
			o.doubt = ""
		}
	}
}

const notInText = "a text plan does not hold it whole"

func (a *analysis) gapForUnknowns(d *Deployment) {
	var parts []string
	remedy := "Make the value known at plan time, or apply what it depends on first (terraform apply -target) and plan again."
	for _, unknown := range d.unknowns {
		if parts = append(parts, unknown.Expression+": "+unknown.Reason); unknown.Reason == notInText {
			remedy = "Check the plan as JSON: terraform show -json PLANFILE > plan.json"
		}
	}
	a.gap(result.Gap{
		Code: GapUnknownValue, File: d.Place.File,
		Message: fmt.Sprintf("What %s deletes cannot be told. %s.", d.title(), cmp.Or(strings.Join(parts, "; "), "Its template is not known")),
		Remedy:  remedy,
	})
}

func (s sweep) run() {
	d := s.deployment
	if !d.scopeUnknown {
		s.requireListing(d.Scope)
		s.group(s.estate.node(d.Scope))
	} else {
		for _, r := range s.estate.all() {
			if r.id.IsGroup() && s.reaches(r.id) {
				s.group(r)
			}
		}
	}
	s.creations()
}

// reaches reports whether the sweep is, or may be, of a group.
func (s sweep) reaches(group resourceid.ID) bool {
	if d := s.deployment; d.scopeUnknown {
		return !isWhole(d.Scope) || group.Under(d.Scope)
	}
	return group.Equal(s.deployment.Scope)
}

func (s sweep) group(group *resource) {
	var owned []*resource
	visit := func(r *resource) {
		// What a parent has taken needs no verdict of its own.
		if earlier := s.threat.reached[r]; r.is(arm.DeploymentType) || earlier != nil && earlier.Fate == result.FateDelete {
			return
		}
		s.take(s.threat, r, s.judge(r), result.ViaItself, resourceid.ID{})
	}
	group.walk(func(r *resource) {
		if r.owner != nil {
			owned = append(owned, r)
		} else {
			visit(r)
		}
	})
	for _, r := range owned {
		visit(r)
	}
}

func (s sweep) judge(r *resource) verdict {
	v := s.byTemplate(r.id, r.resourceType)
	if isSystemDatabase(r) {
		v = stays("the master database goes only with its server")
	}
	if r.owner != nil && v.fate != result.FateKeep {
		v = s.byOwner(r, v)
	}
	if lock := r.lock(); lock == nil && s.deployment.preview != nil && s.condition == "" && r.destroyedBy == nil {
		v = s.reconcile(s.deployment, r, v)
	}
	return s.hedge(s.unlessLocked(r, v))
}

func (s sweep) hedge(v verdict) verdict {
	if s.condition != "" && v.fate != result.FateKeep {
		return unsure("may be deleted if " + s.condition)
	}
	return v
}

func (s sweep) byTemplate(id resourceid.ID, resourceType string) verdict {
	d := s.deployment
	declared, doubt := d.declares(id)
	deletes, known := catalog.CompleteModeDeletes(resourceType)
	switch {
	case declared:
		return stays("the template declares it")
	case !deletes && known:
		return stays("Complete mode leaves this type alone")
	case doubt != "":
		return unsure(doubt)
	case !known && !id.IsTopLevel():
		return unsure("it is not in the template, and whether Complete mode deletes this child type is not documented")
	case !known:
		return goes("not in the template (by the general rule: this type is not documented)")
	}
	if d.expansion != nil {
		if omission, ok := d.expansion.Omits(id); ok && omission.Existing {
			return goes("the template only refers to it as existing")
		} else if ok {
			return goes("its condition in the template is false")
		}
	}
	return goes("not in the template")
}

// byOwner weighs a resource that another holds or made, such as a machine's disk.
func (s sweep) byOwner(r *resource, v verdict) verdict {
	owner := s.threat.reached[r.owner]
	switch {
	case r.owner.destroyedBy != nil || owner != nil && owner.Fate == result.FateDelete:
		return v
	case owner != nil && owner.Fate == result.FateCannotTell:
		return unsure("it depends on the fate of its owner " + owner.Name)
	case owner != nil && (r.is(diskType) || r.owner.is("Microsoft.Network/privateEndpoints")):
		return stays("it is in use by " + owner.Name + ", which stays")
	}
	return unsure("it is managed by " + r.owner.id.Name() + ", and what Complete mode does then is not documented")
}

// rollback covers onErrorDeployment, which runs an earlier deployment again in Complete mode.
func (a *analysis) rollback(d *Deployment) {
	earlier := a.rollbackTarget(d)
	earlier.Scope, earlier.scopeUnknown = d.Scope, d.scopeUnknown
	a.expand(earlier)
	name := "the last successful deployment"
	if earlier.Name != "" {
		name = "the deployment " + earlier.Name
	}
	t := a.raise(&threat{
		rule: RuleRollback, cause: result.CauseCompleteMode, severity: result.SeverityHigh,
		address: d.Address, subject: d.id(), evidence: a.citations(d),
		action: fmt.Sprintf("If %s (deployment %s) fails, its onErrorDeployment runs %s again in Complete mode", d.title(), d.Name, name),
		remedy: "Remove onErrorDeployment. It does not undo the failed deployment: it deletes what the earlier one did not declare.",
		alarms: func(o *outcome) bool { return o.Fate != result.FateKeep },
	})
	sweep{a, t, earlier, "the deployment fails and rolls back to " + name}.run()
}

func (a *analysis) rollbackTarget(d *Deployment) *Deployment {
	wanted := d.rollback.Deployment
	if strings.EqualFold(d.rollback.Type, "LastSuccessful") {
		wanted = ""
	}
	var latest *arm.Deployment
	for i, record := range a.set.ARM.Deployments {
		isWanted := wanted == "" || strings.EqualFold(record.ID.Name(), wanted)
		if isWanted && record.State == "succeeded" && record.ID.Parent().Equal(d.Scope) && (latest == nil || record.End.After(latest.End)) {
			latest = &a.set.ARM.Deployments[i]
		}
	}
	earlier := &Deployment{}
	if earlier.Name = wanted; latest != nil {
		earlier.Name, earlier.Outputs = latest.ID.Name(), latest.Outputs
		return earlier
	}
	for _, managed := range a.managedDeployments() {
		if wanted != "" && strings.EqualFold(managed.Name, wanted) && managed.Scope.Equal(d.Scope) {
			return managed
		}
	}
	return earlier
}
