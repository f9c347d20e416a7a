package terraform

import "regexp"

var moduleStep = regexp.MustCompile(`module\.([\w-]+)` + instanceKey)

// Sets reports whether the configuration gives a resource this argument. An
// optional argument that was left out is "known after apply" too, so the planned
// value alone cannot tell. It answers true when the configuration is not at hand.
func (p *Plan) Sets(change *Change, argument string) bool {
	if p.JSON == nil || p.JSON.Config == nil || change.JSON == nil {
		return true
	}
	module := p.JSON.Config.RootModule
	for _, step := range moduleStep.FindAllStringSubmatch(change.JSON.ModuleAddress, -1) {
		if module == nil || module.ModuleCalls[step[1]] == nil {
			return true
		}
		module = module.ModuleCalls[step[1]].Module
	}
	if module == nil {
		return true
	}
	for _, resource := range module.Resources {
		if resource != nil && resource.Mode == change.JSON.Mode && resource.Type == change.Type && resource.Name == change.JSON.Name {
			return resource.Expressions[argument] != nil
		}
	}
	return true
}
