package drift

import (
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// isShown follows Terraform: a normal plan prints only the drift that may have led to one of its changes.
func (p *planReader) isShown(e *entry) bool {
	if p.isRefreshOnly() {
		return true
	}
	for _, relevant := range p.plan.JSON.RelevantAttributes {
		if relevant.Resource != e.change.Address {
			continue
		}
		if e.change.Actions.Delete() || slices.ContainsFunc(e.differences, func(d *difference) bool { return d.path.meets(relevant.Attribute) }) {
			return p.changesAnything()
		}
	}
	return false
}

func (p *planReader) changesAnything() bool {
	for _, output := range p.plan.JSON.OutputChanges {
		if output != nil && !output.Actions.NoOp() {
			return true
		}
	}
	return slices.ContainsFunc(p.plan.JSON.ResourceChanges, func(c *tfjson.ResourceChange) bool {
		if c == nil || c.Change == nil {
			return false
		}
		return !c.Change.Actions.NoOp() || c.PreviousAddress != "" || c.Change.Importing != nil
	})
}

// meets reports whether a path and one of relevant_attributes lie on one line.
func (p path) meets(steps []json.RawMessage) bool {
	for i, s := range p[:min(len(p), len(steps))] {
		var key string
		if !s.isElement && (json.Unmarshal(steps[i], &key) != nil || key != s.key) {
			return false
		}
	}
	return true
}
