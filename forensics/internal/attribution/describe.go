package attribution

import "github.com/azforensics/azforensics/forensics/result"

// describeInTerraformTerms gives each deletion its address, and says whether it was planned and in state.
func (a *Analysis) describeInTerraformTerms() {
	hasAccount := false
	for _, apply := range a.Applies {
		hasAccount = hasAccount || apply.namesEveryDestroy()
	}
	for _, d := range a.Deletions {
		if known := a.Estate.Find(d.Resource); known != nil {
			d.Address = known.Managed.Address
			d.spell(known.ID)
		}
		isOwnDestroy := d.Cause == result.CauseTerraform && d.Via == result.ViaItself
		if isOwnDestroy && d.Destroy != nil {
			d.Address = d.Destroy.Address
			d.spell(d.Destroy.Target)
		}
		if d.Address != "" || a.Estate.HasWholeState() {
			d.InState = new(d.Address != "")
		}
		switch {
		case isOwnDestroy && d.Destroy != nil:
			d.Planned = new(true)
		case isOwnDestroy && (d.Apply == nil || !d.Apply.namesEveryDestroy()):
		case hasAccount || len(a.Applies) > 0 && d.isConfirmed():
			d.Planned = new(false)
		}
	}
}
