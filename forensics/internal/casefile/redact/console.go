package redact

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/terraform"
)

var (
	debugLine = regexp.MustCompile(`\[(?:TRACE|DEBUG)\]`)
	// worthKeeping is what is left of a debug log, whose other lines quote requests and replies whole.
	worthKeeping = regexp.MustCompile(`(?i)Correlation Request Id: |X-Ms-Correlation-Request-Id: |(?:AzureRM (?:Request|Response)|OUTGOING REQUEST|REQUEST/RESPONSE)[^{]*$` +
		`|\bDELETE (?:https://[^/ ]+)?/subscriptions/`)
	consoleLine = regexp.MustCompile(`^(?:\S*\d:\d\d\S* )?\W*(?:[\w.-]+(?:\[[^\]]*\][\w.-]*)*(?: \(deposed[^)]*\))?: (?:Still |Destr|Creat|Modif|Refreshing)|Plan: |No changes\.|Apply complete|Destroy complete|Error: )` +
		`|^(?:\S*\d:\d\d\S* )?(?:\{"@level"|\s*(?:[#+~-]\S* |[\w.-]+ += |[\])}]+(?:,| -> null)?\s*$|\w+ \{\s*$))`)
	// assignment is name = "value" in a plan, and "name": "value" in a quoted body.
	assignment = regexp.MustCompile(`([\w.-]+)\\?"?\s*[=:]\s*\\?"((?:[^"\\]|\\[^"])+)\\?"(?: -> "((?:[^"\\]|\\.)+)")?`)
	variable   = regexp.MustCompile(`\b([A-Za-z_][\w]*)=([^\s"'\\(]+)`)
	// opensSecret is a block such as a template parameter, whose secret is on a later line.
	opensSecret = regexp.MustCompile(`([\w.-]+)"?\s*[=:]\s*(?:\{|<<-?EOT)\s*$`)
)

// console cleans what Terraform or a pipeline printed. A line that goes leaves an empty one.
func (r *redactor) console(text string, isDebug bool) string {
	var clean strings.Builder
	var inSecret, inHeredoc bool
	for line := range strings.Lines(text) {
		// Colour codes would split a name from its value.
		bare := ansi.Strip(strings.TrimRight(line, "\r\n"))
		edited := bare
		switch {
		case isDebug && !worthKeeping.MatchString(bare) && (debugLine.MatchString(bare) || !consoleLine.MatchString(terraform.Printed(bare))):
			edited = ""
		case inHeredoc && !strings.Contains(bare, "EOT") && !strings.Contains(bare, "-----END"):
			edited = ""
		case strings.Contains(bare, `{"@level"`) && strings.Contains(bare, `"sensitive":true`):
			start := strings.Index(bare, `{"@level"`)
			edited = r.sweep(bare[:start] + r.value(gjson.Parse(bare[start:]), position{}))
		default:
			for _, match := range append(assignment.FindAllStringSubmatch(bare, -1), variable.FindAllStringSubmatch(bare, -1)...) {
				if terraform.LooksSecret(match[1]) || r.secureNames[strings.ToLower(match[1])] || inSecret && strings.HasSuffix(strings.ToLower(match[1]), "value") {
					edited = strings.Replace(edited, match[0], r.hideValues(match), 1)
				}
			}
			opened := opensSecret.FindStringSubmatch(bare)
			opens := opened != nil && (terraform.LooksSecret(opened[1]) || r.secureNames[strings.ToLower(opened[1])])
			inSecret = opens || inSecret && !strings.Contains(bare, "}")
			inHeredoc = opens && strings.Contains(bare, "EOT") || strings.HasSuffix(bare, "PRIVATE KEY-----") && strings.Contains(bare, "BEGIN")
			edited = r.sweep(edited)
		}
		if edited == bare {
			clean.WriteString(line)
		} else {
			clean.WriteString(edited + line[len(strings.TrimRight(line, "\r\n")):])
		}
	}
	return clean.String()
}

func (r *redactor) hideValues(match []string) string {
	rest := match[0][len(match[1]):]
	for _, value := range match[2:] {
		if at := strings.LastIndex(rest, value); value != "" && at >= 0 {
			rest = rest[:at] + r.hide(value, false) + rest[at+len(value):]
		}
	}
	return match[1] + rest
}
