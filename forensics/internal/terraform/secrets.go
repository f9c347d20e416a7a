package terraform

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/tidwall/gjson"
)

// shortestSecret keeps words such as "true" from being blanked out of a report.
const shortestSecret = 6

// LooksSecret reports whether an attribute's name says that it holds a secret.
// Older states and some providers mark nothing as sensitive.
func LooksSecret(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "id") || strings.HasSuffix(name, "name") {
		return false
	}
	for _, word := range []string{"password", "secret", "token", "connection_string", "connectionstring", "kube_config", "kube_admin_config"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return strings.HasSuffix(name, "key") && name != "key"
}

// noteSecrets walks a value beside its sensitivity marks.
func (f *Files) noteSecrets(name string, value, marks any) {
	marked, _ := marks.(bool)
	switch value := value.(type) {
	case map[string]any:
		inner, _ := marks.(map[string]any)
		for key, element := range value {
			mark := inner[key]
			if marked || key == "value" && LooksSecret(name) {
				mark = true
			}
			f.noteSecrets(key, element, mark)
		}
	case []any:
		inner, _ := marks.([]any)
		for i, element := range value {
			mark := marks
			if i < len(inner) {
				mark = inner[i]
			}
			f.noteSecrets(name, element, mark)
		}
	case string:
		if len(value) < shortestSecret {
			return
		}
		if marked || LooksSecret(name) {
			f.Secrets = append(f.Secrets, value)
		}
		// Template parameters are JSON inside a string.
		if value[0] == '{' && (marked || strings.HasPrefix(name, "parameters")) {
			f.noteSecrets(name, gjson.Parse(value).Value(), marks)
		}
	}
}

func (f *Files) noteSecretVariables(plan *tfjson.Plan) {
	for name, variable := range plan.Variables {
		if variable == nil {
			continue
		}
		sensitive := false
		if plan.Config != nil && plan.Config.RootModule != nil && plan.Config.RootModule.Variables[name] != nil {
			sensitive = plan.Config.RootModule.Variables[name].Sensitive
		}
		f.noteSecrets(name, variable.Value, sensitive)
	}
}
