package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/jsondoc"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
)

// file cleans the plans, states and templates in text as JSON, and the rest as console output.
func (r *redactor) file(text string) string {
	if !gjson.Valid(text) {
		// Templates may have comments, which become spaces.
		if standard, err := hujson.Standardize([]byte(text)); err == nil {
			text = string(standard)
		}
	}
	isDebug := debugLine.MatchString(text)
	var clean strings.Builder
	for _, document := range jsondoc.Split(text) {
		isTerraforms := document.Get("format_version").Exists() || document.Get("terraform_version").Exists() || document.Get("lineage").Exists()
		if !isTerraforms && (isDebug || !isTemplate(document.Result) && !document.Get("template.resources").Exists()) {
			continue
		}
		before, after, _ := strings.Cut(text, document.Raw)
		clean.WriteString(r.console(before, isDebug))
		clean.WriteString(r.value(gjson.Parse(document.Raw), position{isData: !isTerraforms, isCut: document.Damage != nil}))
		text = after
	}
	return clean.String() + r.console(text, isDebug)
}

func isTemplate(value gjson.Result) bool {
	return value.Get("$schema").Exists() || value.Get("contentVersion").Exists()
}

// position is what the surroundings of a JSON value say about it.
type position struct {
	name string
	// isData is false for Terraform's own structure, such as addresses and actions, which is never touched.
	isData     bool
	inTemplate bool
	// isMarked and isNamed say why the value is a secret. marks is Terraform's mask of what lies within.
	isMarked, isNamed bool
	marks             gjson.Result
	// isWhole marks the parts of a JSON text that is secret as a whole; most of them are not.
	isWhole bool
	// isCut is true in a damaged document, which may have lost the marks that follow a value.
	isCut bool
}

// dataFields hold users' values. Each maps to the field beside it that masks them.
var dataFields = map[string]string{
	"before": "before_sensitive", "after": "after_sensitive", "values": "sensitive_values",
	"attributes": "", "attributes_flat": "", "value": "", "default": "", "constant_value": "", "problems": "",
}

// wrappers hold the value of whatever names them, as in {"password": {"value": ...}}.
var wrappers = []string{"value", "default", "defaultValue", "constant_value", "before", "after"}

// skeleton is what says which resources a template declares.
var skeleton = []string{"$schema", "contentVersion", "languageVersion", "type", "apiVersion", "name", "mode", "scope", "resourceGroup", "subscriptionId", "dependsOn", "location"}

// value returns the JSON text of a value, changed only where it held a secret.
func (r *redactor) value(value gjson.Result, at position) string {
	switch {
	case value.Type == gjson.String && at.isData:
		if clean := r.text(value.Str, at); clean != value.Str {
			return `"` + escaped(clean) + `"`
		}
	case value.Type == gjson.Number && at.isData && at.isMarked:
		return strconv.Itoa(r.number(value.Raw))
	case value.IsObject() || value.IsArray():
		return r.members(value, at)
	}
	return value.Raw
}

func (r *redactor) members(parent gjson.Result, at position) string {
	parent.Index = 0
	at.inTemplate = at.inTemplate || at.isData && parent.IsObject() && isTemplate(parent)
	declaredSecret := parent.IsObject() && (parent.Get("sensitive").Type == gjson.True || strings.HasPrefix(strings.ToLower(parent.Get("type").Str), "secure"))
	if declaredSecret {
		r.secureNames[strings.ToLower(at.name)] = true
	}
	var clean strings.Builder
	done := 0
	parent.ForEach(func(key, member gjson.Result) bool {
		inner := at
		inner.marks = at.marks.Get(gjson.Escape(key.String()))
		isWrapper := slices.Contains(wrappers, key.Str)
		switch mask, holdsData := dataFields[key.Str]; {
		case parent.IsArray():
		case at.isData:
			inner.name = key.Str
		case key.Str == "private":
			inner.isData, inner.isNamed = true, true
		case holdsData && !member.Get("root_module").Exists():
			inner.isData, inner.marks = true, masks(parent, mask)
			inner.isWhole = at.isCut && (key.Str == "value" || !gjson.Valid(parent.Raw))
		default:
			inner.name = key.Str
		}
		if parent.IsObject() && inner.isData {
			named := terraform.LooksSecret(key.Str) && member.Type == gjson.String || isWrapper && terraform.LooksSecret(at.name)
			inner.isNamed = inner.isNamed || named
			inner.isMarked = inner.isMarked || isWrapper && (declaredSecret || r.secureNames[strings.ToLower(at.name)])
		}
		inner.isMarked = inner.isMarked || inner.marks.Type == gjson.True
		if member.Index < done || member.Index+len(member.Raw) > len(parent.Raw) {
			return false
		}
		// After damage, gjson can take a value for a key.
		if between := parent.Raw[done:member.Index]; strings.Trim(between, "{[,: \t\r\n") != key.Raw || parent.IsObject() && !strings.HasSuffix(strings.TrimSpace(between), ":") {
			return false
		}
		clean.WriteString(parent.Raw[done:member.Index])
		clean.WriteString(r.value(member, inner))
		done = member.Index + len(member.Raw)
		return true
	})
	// What could not be walked may hold a secret. It goes, but the damage still shows, and the rest still parses.
	rest := parent.Raw[done:]
	if at := strings.IndexByte(rest, '"'); at >= 0 {
		rest = rest[:at] + "?" + rest[max(len(strings.TrimRight(rest, "}]")), len(rest)-1):]
	}
	return clean.String() + rest
}

// masks returns the marks beside a value. A raw state lists paths, which are made into the same form.
func masks(parent gjson.Result, name string) gjson.Result {
	if name != "" {
		return parent.Get(name)
	}
	var paths [][]string
	for _, path := range parent.Get("sensitive_attributes").Array() {
		var steps []string
		for _, step := range path.Array() {
			key := step.Get("value")
			if key.IsObject() {
				key = key.Get("value")
			}
			steps = append(steps, key.String())
		}
		paths = append(paths, steps)
	}
	return gjson.Parse(maskOf(paths))
}

func maskOf(paths [][]string) string {
	below := map[string][][]string{}
	for _, path := range paths {
		if len(path) == 0 {
			return "true"
		}
		below[path[0]] = append(below[path[0]], path[1:])
	}
	var members []string
	for step, rests := range below {
		members = append(members, `"`+escaped(step)+`":`+maskOf(rests))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (r *redactor) text(text string, at position) string {
	// Templates and their parameters are JSON inside a string.
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") && gjson.Valid(trimmed) && !at.isNamed {
		return strings.Replace(text, trimmed, r.value(gjson.Parse(trimmed), position{isData: true, isWhole: at.isMarked || at.isWhole}), 1)
	}
	isExpression := at.inTemplate && strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
	switch {
	case isExpression || at.inTemplate && slices.Contains(skeleton, at.name):
	case at.isMarked || at.isNamed:
		return r.hide(text, at.isMarked)
	case at.isWhole && !strings.Contains(r.public, strings.ToLower(text)):
		return r.placeholder(text)
	}
	if strings.HasPrefix(strings.ToLower(text), "/subscriptions/") {
		return text
	}
	return r.sweep(text)
}
