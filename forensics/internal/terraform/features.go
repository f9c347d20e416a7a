package terraform

import (
	"regexp"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/catalog"
)

// Enabled reports whether a feature of azurerm is on, with the default of the version that the plan pins.
func (p *Plan) Enabled(feature catalog.Feature) (on, known bool) {
	byDefault := feature.Default
	if feature.OppositeIn != 0 && p.azurermMajor() == feature.OppositeIn {
		byDefault = !byDefault
	}
	return p.feature(feature.Block, feature.Name, byDefault)
}

// Enabled is [Plan.Enabled] for the provider blocks that may carry out c. Without a change it is not known.
func (c *Change) Enabled(feature catalog.Feature) (on, known bool) {
	if c == nil || c.config == nil {
		return feature.Default, false
	}
	narrowed := Plan{JSON: &tfjson.Plan{Config: &tfjson.Config{ProviderConfigs: c.Providers()}}}
	return narrowed.Enabled(feature)
}

var (
	pinnedMajor = regexp.MustCompile(`(?:^|,)\s*(?:~>|=)?\s*(\d+)\.`)
	belowMajor  = regexp.MustCompile(`<\s*(\d+)(?:\.0)*\s*(?:,|$)`)
)

// azurermMajor is the major version that the configuration holds azurerm to, or 0.
func (p *Plan) azurermMajor() int {
	newest := 0
	for _, provider := range p.azurermBlocks() {
		major := 0
		if match := pinnedMajor.FindStringSubmatch(provider.VersionConstraint); match != nil {
			major, _ = strconv.Atoi(match[1])
		} else if match := belowMajor.FindStringSubmatch(provider.VersionConstraint); match != nil {
			major, _ = strconv.Atoi(match[1])
			major--
		}
		newest = max(newest, major)
	}
	return newest
}

func (p *Plan) azurermBlocks() []*tfjson.ProviderConfig {
	if p.JSON == nil || p.JSON.Config == nil {
		return nil
	}
	var blocks []*tfjson.ProviderConfig
	for _, provider := range p.JSON.Config.ProviderConfigs {
		if provider != nil && (provider.Name == "azurerm" || strings.HasSuffix(provider.FullName, "/azurerm")) {
			blocks = append(blocks, provider)
		}
	}
	return blocks
}

// feature returns a setting of azurerm's features block, such as
// ("template_deployment", "delete_nested_items_during_deletion"). It is not known
// in a text plan, when an expression sets it, or when provider aliases disagree.
func (p *Plan) feature(block, name string, byDefault bool) (value, known bool) {
	if p.JSON == nil || p.JSON.Config == nil {
		return byDefault, false
	}
	seen := map[bool]bool{}
	for _, provider := range p.azurermBlocks() {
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
