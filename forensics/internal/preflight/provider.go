package preflight

import (
	"cmp"
	"strings"

	"github.com/google/uuid"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/azforensics/azforensics/forensics/internal/template"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// providers returns the provider block that carries out c. A destroyed resource has
// often lost its configuration, and then every block that it might use is returned.
func (c *change) providers() map[string]*tfjson.ProviderConfig {
	if c.plan.JSON == nil || c.plan.JSON.Config == nil {
		return nil
	}
	all := c.plan.JSON.Config.ProviderConfigs
	if block := c.block(); block != nil && all[block.ProviderConfigKey] != nil {
		return map[string]*tfjson.ProviderConfig{"": all[block.ProviderConfigKey]}
	}
	name, _, _ := strings.Cut(c.Type, "_")
	candidates := map[string]*tfjson.ProviderConfig{}
	for key, provider := range all {
		if provider != nil && (provider.Name == name || strings.HasSuffix(provider.FullName, "/"+name)) {
			candidates[key] = provider
		}
	}
	return candidates
}

// constant returns an expression's text if it is a literal or refers to one root variable.
// A plan does not show what is done to the variable, so this is only for ids and the cloud's name.
func (p *plan) constant(expression *tfjson.Expression) string {
	if expression == nil || expression.ExpressionData == nil {
		return ""
	}
	value := expression.ConstantValue
	if len(expression.References) == 1 {
		if name, ok := strings.CutPrefix(expression.References[0], "var."); ok && p.JSON.Variables[name] != nil {
			value = p.JSON.Variables[name].Value
		}
	}
	text, _ := value.(string)
	return text
}

// setting returns a provider argument that all of c's possible providers agree on, or "".
func (c *change) setting(name string) string {
	agreed, seen := "", false
	for _, provider := range c.providers() {
		value := c.plan.constant(provider.Expressions[name])
		if seen && value != agreed {
			return ""
		}
		agreed, seen = value, true
	}
	return agreed
}

// feature reads azurerm's features block as it applies to c. With no provider block in the plan, it is the default.
func (c *change) feature(block, name string, byDefault bool) (value, known bool) {
	return c.narrowedPlan().Feature(block, name, byDefault)
}

// narrowedPlan has only the provider blocks that may carry out c.
func (c *change) narrowedPlan() *terraform.Plan {
	if c.plan.JSON == nil {
		return &terraform.Plan{}
	}
	return &terraform.Plan{JSON: &tfjson.Plan{Config: &tfjson.Config{ProviderConfigs: c.providers()}}}
}

// client returns an attribute of the plan's azurerm_client_config data sources, if they agree.
func (p *plan) client(name string) string {
	found := map[string]bool{}
	for _, data := range p.data {
		if data.Type == "azurerm_client_config" {
			found[terraform.Values(data.AttributeValues).Text(name)] = true
		}
	}
	return sole(found)
}

func sole(set map[string]bool) string {
	for only := range set {
		if len(set) == 1 {
			return only
		}
	}
	return ""
}

// subscription finds where c's provider works. Providers usually take it from the environment.
func (a *analysis) subscription(c *change, group string) string {
	if own := c.target.Subscription(); own != "" {
		return own
	}
	if set := c.setting("subscription_id"); uuid.Validate(set) == nil {
		return strings.ToLower(set)
	}
	group = strings.ToLower(group)
	return cmp.Or(a.providerSubscription(c), sole(a.estate.managedGroups[group]),
		strings.ToLower(c.plan.client("subscription_id")), sole(a.estate.groups[group]), template.UnknownText)
}

// providerSubscription is the subscription of the resources that share c's provider, or "".
func (a *analysis) providerSubscription(c *change) string {
	providerOf := func(c *change) string {
		if block := c.block(); block != nil {
			return c.plan.File + " " + block.ProviderConfigKey
		}
		return c.plan.File
	}
	if a.subscriptions == nil {
		a.subscriptions = map[string]map[string]bool{}
		for _, other := range a.changes {
			if other.Before.Text("resource_group_name") != "" || other.target.IsGroup() {
				addTo(a.subscriptions, providerOf(other), other.target.Subscription())
			}
		}
	}
	return sole(a.subscriptions[providerOf(c)])
}

func addTo(sets map[string]map[string]bool, key, member string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	if member != "" {
		sets[key][member] = true
	}
}

// groupNamed is the id of the group that c's provider means by a name.
func (a *analysis) groupNamed(c *change, name string) resourceid.ID {
	return resourceid.From("/subscriptions/" + a.subscription(c, name) + "/resourceGroups/" + name)
}
