package redact

import (
	"net/netip"
	"regexp"
	"strings"
	"sync"

	"github.com/azforensics/azforensics/internal/phrasebook"
)

const (
	guidPattern  = `[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}`
	emailPattern = `[\pL\pN][\pL\pN._%+#'-]*@[\pL\pN-]+(?:\.[\pL\pN-]+)+`
	wordPattern  = `[\pL\pN_](?:[\pL\pN_-]*[\pL\pN_])?`
	idPattern    = `(?i:/subscriptions/|/providers/Microsoft\.Management/)[^\s"'<>,;:()|]+`
	keyPattern   = `(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?`
	// An address is a module's, or ends in a resource, whose type always has an underscore.
	modulePattern   = `module\.` + wordPattern + keyPattern
	resourcePattern = `(?:data\.)?[a-z][a-z0-9]*_[a-z0-9_]+\.[\pL_][\pL\pN_-]*` + keyPattern
	addressPattern  = `(?:` + modulePattern + `\.)*(?:` + resourcePattern + `|` + modulePattern + `)`
)

var (
	anyID      = regexp.MustCompile(idPattern)
	anyWord    = compileLater(wordPattern)
	anyAddress = compileLater(addressPattern)
	addressKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)
)

// A piece is one kind of thing in prose. Where two match at one place, the first listed wins.
type piece struct {
	pattern string
	redact  func(n *names, text string, owner phrasebook.Owner) string
}

// always is for a piece whose form shows what it is, whatever words it has.
func always(redact func(*names, string) string) func(*names, string, phrasebook.Owner) string {
	return func(n *names, text string, _ phrasebook.Owner) string { return redact(n, text) }
}

var pieces = []piece{
	// A sentence puts what a person wrote in these quotes.
	{`(?s:“.*”)`, always(func(*names, string) string { return withheld })},
	{`https?://[^\s"'<>()]*[^\s"'<>().,;:]`, (*names).url},
	{idPattern, always((*names).id)},
	{`(?i:Microsoft)\.\w+(?:/\w+)*`, keep},
	{`\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)|-preview)?\b`, keep},
	{`<[a-z-]+>|\((?:redacted|sensitive)\)`, keep},
	{emailPattern, always((*names).name)},
	{addressPattern, always((*names).address)},
	{addressKey.String(), always((*names).address)},
	{`(?:[0-9A-Fa-f]{0,4}:){2,7}(?:\d+\.\d+\.\d+\.\d+|[0-9A-Fa-f]{0,4})|\d+\.\d+\.\d+\.\d+`, always((*names).ip)},
	{`--[a-z-]+`, keep},
	{wordPattern + `(?:\.` + wordPattern + `)+`, (*names).dotted},
	{wordPattern, (*names).word},
}

var anyPiece = sync.OnceValue(func() *regexp.Regexp {
	patterns := make([]string, len(pieces))
	for i, p := range pieces {
		patterns[i] = "(" + p.pattern + ")"
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
})

// compileLater keeps patterns with Unicode classes, which take milliseconds, out of every run's start.
func compileLater(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (n *names) inText(text string) string {
	text = n.replacer.Replace(text)
	return n.inPart(text, phrasebook.Read(text))
}

// inArguments reads a command's arguments as the one phrase that they were.
func (n *names) inArguments(arguments []string) []string {
	redacted := make([]string, len(arguments))
	for i, argument := range arguments {
		redacted[i] = n.replacer.Replace(argument)
	}
	reading := phrasebook.Read(strings.Join(redacted, " ") + " ")
	for i, argument := range redacted {
		redacted[i], reading = n.inPart(argument, reading), reading[len(argument)+1:]
	}
	return redacted
}

func (n *names) inPart(text string, reading phrasebook.Reading) string {
	var redacted strings.Builder
	copied := 0
	for _, match := range anyPiece().FindAllStringSubmatchIndex(text, -1) {
		for i, p := range pieces {
			if match[2+2*i] >= 0 {
				redacted.WriteString(text[copied:match[0]])
				redacted.WriteString(p.redact(n, text[match[0]:match[1]], reading.Of(match[0], match[1])))
				copied = match[1]
				break
			}
		}
	}
	return redacted.String() + text[copied:]
}

func keep(_ *names, text string, _ phrasebook.Owner) string { return text }

func (n *names) url(text string, owner phrasebook.Owner) string {
	if owner == phrasebook.Ours || strings.HasPrefix(text, "https://learn.microsoft.com/") {
		return text
	}
	return "https://example.com/" + n.whole(text, "url")
}

func (n *names) id(text string) string {
	id := strings.TrimRight(text, ".")
	return mapSegments(id, n.whole) + text[len(id):]
}

// address keeps the types and numeric indexes, which tell the story of an index shift.
func (n *names) address(text string) string {
	if n.own[text] {
		return text
	}
	text = addressKey.ReplaceAllStringFunc(text, func(key string) string {
		return `["` + n.whole(key[2:len(key)-2], "key") + `"]`
	})
	parts := strings.Split(text, ".")
	for i := 1; i < len(parts); i += 2 {
		if parts[i-1] == "data" {
			i++
		}
		if i < len(parts) {
			label, _, _ := strings.Cut(parts[i], "[")
			parts[i] = n.whole(label, sortLabel) + parts[i][len(label):]
		}
	}
	return strings.Join(parts, ".")
}

// ip is also given times of day, which are no address.
func (n *names) ip(text string) string {
	_, err := netip.ParseAddr(text)
	isTimeOfDay := err != nil && !strings.Contains(text, ".")
	if isTimeOfDay || text == "::" {
		return text
	}
	return n.whole(text, "ip")
}

// dotted is a host, a file, a version or a path of attributes.
func (n *names) dotted(text string, owner phrasebook.Owner) string {
	isKnown := n.sorts[strings.ToLower(text)] != ""
	switch {
	case n.issued[text] || n.own[text] || numeric.MatchString(text):
		return text
	case isKnown:
	case owner == phrasebook.Ours:
		return text
	case strings.Contains(text, "_") || strings.HasPrefix(text, "properties.") || strings.HasPrefix(text, "tags."):
		return anyWord().ReplaceAllStringFunc(text, func(word string) string { return n.word(word, phrasebook.Read(word).Of(0, len(word))) })
	}
	return n.whole(text, sortName)
}

// numeric is a number, a version or a duration.
var numeric = regexp.MustCompile(`^v?\d[\d.]*(?:x|(?:[dhms]|[KMG]i?B)[\d.hms]*)?$`)

// word keeps only what is known to be no name.
func (n *names) word(text string, owner phrasebook.Owner) string {
	const longestCount = 4
	key := strings.ToLower(text)
	isCount := len(text) <= longestCount && numeric.MatchString(text)
	isTerraformType := strings.HasPrefix(key, "azurerm_") || strings.HasPrefix(key, "azapi_")
	switch {
	case owner == phrasebook.Ours || isCount || len(text) == 1:
		return text
	case n.sorts[key] != "":
		return n.whole(text, sortName)
	case owner == phrasebook.Shared, n.own[key], isTerraformType, numeric.MatchString(text):
		return text
	}
	return n.name(text)
}

// name keeps the ending of a name that the tool made from another.
func (n *names) name(text string) string {
	if original, made := strings.CutSuffix(text, "-restored"); made && n.sorts[strings.ToLower(text)] == "" {
		return n.whole(original, sortName) + "-restored"
	}
	return n.whole(text, sortName)
}
