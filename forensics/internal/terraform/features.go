package terraform

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// Feature returns a setting of azurerm's features block, such as
// ("template_deployment", "delete_nested_items_during_deletion"). It is not known
// in a text plan, when an expression sets it, or when provider aliases disagree.
func (p *Plan) Feature(block, name string, byDefault bool) (value, known bool) {
	if p.JSON == nil || p.JSON.Config == nil {
		return byDefault, false
	}
	seen := map[bool]bool{}
	for _, provider := range p.JSON.Config.ProviderConfigs {
		if provider == nil || provider.Name != "azurerm" && !strings.HasSuffix(provider.FullName, "/azurerm") {
			continue
		}
		setting := nested(nested(provider.Expressions, "features"), block)[name]
		if setting == nil || setting.ExpressionData == nil {
			// A module's empty provider block only inherits.
			if provider.ModuleAddress == "" || len(provider.Expressions) > 0 {
				seen[byDefault] = true
			}
			continue
		}
		constant, isConstant := setting.ConstantValue.(bool)
		if !isConstant {
			return byDefault, false
		}
		seen[constant] = true
	}
	if len(seen) == 1 {
		return seen[true], true
	}
	return byDefault, len(seen) == 0
}

func nested(expressions map[string]*tfjson.Expression, name string) map[string]*tfjson.Expression {
	if block := expressions[name]; block != nil && block.ExpressionData != nil && len(block.NestedBlocks) > 0 {
		return block.NestedBlocks[0]
	}
	return nil
}
