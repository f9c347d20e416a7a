package preflight

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/template"
)

// attribute returns a value with [template.UnknownText] in place of each unknown part.
func (v view) attribute(name string) any {
	if v.side == before {
		return v.values[name]
	}
	return withUnknowns(v.values[name], v.unknownMarks(name))
}

func withUnknowns(value, marks any) any {
	switch marks := marks.(type) {
	case bool:
		if marks {
			return template.UnknownText
		}
	case map[string]any:
		object, _ := value.(map[string]any)
		merged := map[string]any{}
		maps.Copy(merged, object)
		for key, mark := range marks {
			if inner := withUnknowns(object[key], mark); inner != nil {
				merged[key] = inner
			}
		}
		return merged
	case []any:
		list, _ := value.([]any)
		merged := slices.Clone(list)
		for i := range min(len(marks), len(merged)) {
			merged[i] = withUnknowns(merged[i], marks[i])
		}
		return merged
	}
	return value
}

// body is the request of an azapi resource, which older versions hold as a string of JSON.
type body struct{ gjson.Result }

func (v view) body() body {
	value := v.attribute("body")
	if text, ok := value.(string); ok && text != template.UnknownText {
		return body{gjson.Parse(text)}
	}
	encoded, _ := json.Marshal(value) // decoded JSON always encodes
	return body{gjson.ParseBytes(encoded)}
}

// at follows a path in any letter case. It is not known if any step on the way is unknown.
func (b body) at(path ...string) (found gjson.Result, known bool) {
	found = b.Result
	for _, step := range path {
		if found.Str == template.UnknownText {
			break
		}
		outer := found
		found = gjson.Result{}
		outer.ForEach(func(key, value gjson.Result) bool {
			if strings.EqualFold(key.Str, step) && value.Type != gjson.Null {
				found = value
			}
			return !found.Exists()
		})
	}
	return found, found.Str != template.UnknownText
}

// sendsBody reports whether an azapi resource PUTs its body, and not some other action.
func sendsBody(v view) bool {
	return v.Type != "azapi_resource_action" || strings.EqualFold(v.values.Text("method"), "PUT") && v.values.Text("action") == ""
}

// azapiDeployment reads a deployment or a stack, whose bodies are alike.
func (a *analysis) azapiDeployment(v view) *Deployment {
	d, request := newDeployment(v), v.body()
	d.Scope = v.values.ID("parent_id")
	if id := v.values.ID("resource_id"); !id.IsZero() {
		d.Scope, d.Name = id.Parent(), id.Name()
	} else if d.scopeUnknown = d.Scope.IsZero() && v.values.Text("parent_id") != "/"; d.scopeUnknown {
		a.findNewParent(v, d)
	}
	if d.Scope.IsGroup() {
		d.Location = a.groupLocation(d.Scope)
	}
	mode, known := request.at("properties", "mode")
	if !known || !mode.Exists() && v.Type == "azapi_update_resource" {
		d.Mode = ""
		d.doesNotKnow(v.describeUnknown("body")+": properties.mode", untilApply)
	} else if arm.ParseMode(mode.Str) == arm.Complete {
		d.Mode = arm.Complete
	}
	if !d.scopeUnknown && !d.Scope.IsGroup() {
		d.Mode = arm.Incremental
	}
	switch text, known := request.at("properties", "template"); {
	case !known:
		d.doesNotKnow(v.describeUnknown("body")+": properties.template", untilApply)
	case !text.Exists():
		d.doesNotKnow("properties.templateLink", "a linked template or template spec is fetched only when the deployment runs")
	default:
		d.Template = []byte(cmp.Or(text.Str, text.Raw))
	}
	parameters, known := request.at("properties", "parameters")
	link, _ := request.at("properties", "parametersLink")
	// A sensitive_body is merged into the request, and no plan shows it.
	if d.ParametersUnknown = !known || link.Exists() || v.block() != nil && !v.leavesOut("sensitive_body"); !d.ParametersUnknown {
		d.Parameters = []byte(parameters.Raw)
	}
	if rollback, known := request.at("properties", "onErrorDeployment"); known && rollback.Exists() {
		d.rollback = &arm.Rollback{Type: rollback.Get("type").Str, Deployment: rollback.Get("deploymentName").Str}
	}
	return d
}

// findNewParent recognises a parent_id that is the id of a group which the same plan makes.
func (a *analysis) findNewParent(v view, d *Deployment) {
	if group := a.referredTo(v.change, "parent_id"); group != nil && group.Type == "azurerm_resource_group" && group.After.Text("name") != "" {
		d.Scope, d.scopeUnknown = a.groupNamed(group, group.After.Text("name")), false
		return
	}
	d.doesNotKnow(v.describeUnknown("parent_id"), untilApply)
}
