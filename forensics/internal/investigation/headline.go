package investigation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/history"
	"github.com/azforensics/azforensics/forensics/internal/phrase"
	"github.com/azforensics/azforensics/forensics/result"
)

func (v *Investigation) headline() string {
	suspects := v.suspects()
	var main *Origin
	if len(v.Origins) > 0 {
		main = v.Origins[0]
	}
	// With no log to show what a template took, the template outranks the few destroys that are known.
	if len(suspects) > 0 && (main == nil || main.Unplanned == 0 || main.Cause == result.CauseDirect && suspects[0].LooksComplete()) {
		return v.suspectHeadline(suspects)
	}
	switch {
	case main != nil:
		return v.Sentence(main)
	case len(v.Result.Findings) > 0:
		return v.Result.Findings[0].Message
	case v.hasGap("scope-not-seen"):
		return "The evidence shows nothing of the group or resource that was asked about, so it clears nothing." + v.elsewhere()
	case len(v.Result.Gaps)+len(v.set.Gaps) > 0:
		return "No deletion was found, but the evidence is incomplete, so that clears nothing." + v.elsewhere()
	case v.scope.isNarrow():
		return "Nothing was deleted within the window and scope that were asked for." + v.elsewhere()
	}
	return "Nothing was deleted in the span that the Activity Log covers."
}

// elsewhere keeps a wrong time zone or filter from hiding the incident.
func (v *Investigation) elsewhere() string {
	all := v.Analysis.Deletions
	timed := slices.DeleteFunc(slices.Clone(all), func(d *attribution.Deletion) bool { return d.Time.IsZero() })
	switch {
	case len(all) == 0:
		return ""
	case len(timed) == 0:
		return fmt.Sprintf(" Outside what was asked for, the evidence has %s.", phrase.Count(len(all), "delete"))
	}
	when := "at " + phrase.Clock(timed[0].Time)
	if len(timed) > 1 {
		when = "from " + phrase.Clock(timed[0].Time) + " to " + phrase.Clock(timed[len(timed)-1].Time)
	}
	return fmt.Sprintf(" Outside what was asked for, the evidence has %s, %s.", phrase.Count(len(all), "delete"), when)
}

// suspects are the deployments that may have deleted things which no log at hand would show.
func (v *Investigation) suspects() []*attribution.Run {
	return slices.DeleteFunc(slices.Clone(v.runs), func(run *attribution.Run) bool {
		wasWatched := run.Logged.File != "" && run.State != history.Running || run.Kind == history.Rollback && v.set.Log.Files > 0
		return !run.MayBeComplete() || wasWatched || v.blamed[run] || run.Apply == nil && !run.LooksComplete()
	})
}

func (v *Investigation) suspectHeadline(suspects []*attribution.Run) string {
	run := suspects[0]
	name := run.Title()
	if run.Address != "" && !run.ID.IsZero() {
		name += " (" + run.Address + ")"
	}
	if run.LooksComplete() {
		return fmt.Sprintf("The suspect is %s, in Complete mode%s: it deletes all that its template leaves out, no plan counts that among its destroys, and no Activity Log at hand shows what it took.",
			name, inGroup(run))
	}
	return fmt.Sprintf("The suspect is %s: if its mode is Complete it deletes all that its template leaves out, and those deletions would not be among the plan's destroys. "+
		"Get its deployment record before anyone applies again.", name)
}

func inGroup(run *attribution.Run) string {
	if group := run.ID.Group(); !group.IsZero() {
		return " in resource group " + group.Name()
	}
	return ""
}

// Sentence says what an origin did, and how sure that is.
func (v *Investigation) Sentence(o *Origin) string {
	// A filter, or an earlier audit, may have left only a corner of what a run did.
	if all := v.tied[runAndCause{o.Run, o.Cause}]; o.Run != nil && all > o.Deleted {
		return fmt.Sprintf("%s That is part of %s in all.", v.account(o), phrase.Count(all, "deletion"))
	}
	return v.account(o)
}

func (v *Investigation) account(o *Origin) string {
	took, sure := o.took(), o.sureness()
	run := o.Run
	switch {
	case o.Cause == result.CauseUnknown && run != nil:
		return fmt.Sprintf("The cause of %s%s is unknown. The suspect is %s, which ran just then under the same identity; its record would settle it.",
			o.attempts(), inGroup(run), run.Title())
	case o.Cause == result.CauseUnknown:
		return fmt.Sprintf("The cause of %s is unknown: the records name no caller.", o.attempts())
	case run != nil && run.Kind == history.Stack:
		return fmt.Sprintf("%s %s that it no longer managed (%s).", capitalized(run.Title()), took, sure)
	case run != nil && (run.Kind == history.Rollback || run.State == history.Failed && !run.Covers(o.Members[0].Root().Time)):
		earlier := "an earlier deployment"
		if !run.RollbackTo.IsZero() {
			earlier = "deployment " + run.RollbackTo.Name()
		}
		return fmt.Sprintf("Deployment %s failed%s, and its rollback ran %s again in Complete mode, which %s (%s).", run.ID.Name(), inGroup(run), earlier, took, sure)
	case run != nil && run.Address != "" && !run.ID.IsZero():
		return fmt.Sprintf("%s ran %s in Complete mode%s, which %s (%s).", run.Address, run.Title(), inGroup(run), took, sure)
	case run != nil:
		by := ""
		if caller := v.Analysis.Callers.Name(run.Actor); caller != "" {
			by = ", started by " + caller + ","
		}
		return fmt.Sprintf("%s%s ran in Complete mode%s and %s (%s).", capitalized(run.Title()), by, inGroup(run), took, sure)
	case o.Cause == result.CauseTerraform && o.TriggeredBy != "":
		return fmt.Sprintf("%s %s%s, and the plan did not show %d of them (%s).", o.Title, took, o.where(), o.Unplanned, sure)
	case o.Cause == result.CauseTerraform && o.Unplanned == 0:
		return fmt.Sprintf("Terraform %s%s, as planned (%s).", took, o.where(), sure)
	case o.Cause == result.CauseTerraform:
		return fmt.Sprintf("Terraform %s%s that no destroy in the evidence names (%s).", took, o.where(), sure)
	case o.Cause == result.CauseDirect:
		return fmt.Sprintf("%s %s%s by direct request (%s).", v.Analysis.Callers.Name(o.Actor), took, o.where(), sure)
	}
	return fmt.Sprintf("%s %s%s (%s).", o.Title, took, o.where(), sure)
}

func (o *Origin) attempts() string {
	var parts []string
	for i, n := range []int{o.Deleted, o.Failed, o.InProgress} {
		if n > 0 {
			parts = append(parts, phrase.Count(n, []string{"deletion", "failed delete", "unfinished delete"}[i]))
		}
	}
	return phrase.Some(parts, len(parts))
}

func (o *Origin) took() string {
	noun := "resource group"
	if slices.ContainsFunc(o.Members, func(d *attribution.Deletion) bool {
		return d.Outcome == result.OutcomeDeleted && d.With == nil && !d.Resource.IsGroup()
	}) {
		noun = "resource"
	}
	var parts []string
	switch own := o.Deleted - o.WithOthers; {
	case own == 1 && o.WithOthers > 0 && o.Cause != result.CauseTerraform:
		parts = append(parts, fmt.Sprintf("deleted 1 %s and %d more with it", noun, o.WithOthers))
	case own > 1 && o.WithOthers > 0 && o.Cause != result.CauseTerraform:
		parts = append(parts, fmt.Sprintf("deleted %s and %d more with them", phrase.Count(own, noun), o.WithOthers))
	case o.Deleted > 0:
		parts = append(parts, "deleted "+phrase.Count(o.Deleted, "resource"))
	}
	if o.Failed > 0 {
		parts = append(parts, "failed to delete "+phrase.Count(o.Failed, "resource"))
	}
	if o.InProgress > 0 {
		parts = append(parts, "began to delete "+phrase.Count(o.InProgress, "resource"))
	}
	return strings.Join(parts, ", and ")
}

func (o *Origin) sureness() string {
	if o.Confirmed > 0 && o.Confirmed < len(o.Members) {
		return fmt.Sprintf("confirmed for %d, likely for %d", o.Confirmed, len(o.Members)-o.Confirmed)
	}
	return string(o.Confidence())
}

func (o *Origin) where() string {
	var groups []string
	seen := map[string]bool{}
	for _, d := range o.Members {
		if group := d.Root().Resource.Group(); !group.IsZero() && !seen[group.Key()] {
			seen[group.Key()], groups = true, append(groups, group.Name())
		}
	}
	if len(groups) == 0 {
		return ""
	}
	return " in " + phrase.Some(groups, 2)
}
