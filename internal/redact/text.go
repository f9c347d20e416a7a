package redact

import (
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"unicode"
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
	// nameFlags are the flags of az and azforensics that take a name.
	nameFlags = `(?:--(?:name|resource-group|resource|principal|caller|subscription|workspace|case)|-[gn])[ =]`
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
	redact  func(n *names, text string) string
}

var pieces = []piece{
	{`https?://[^\s"'<>()]*[^\s"'<>().,;:]`, (*names).url},
	{idPattern, (*names).id},
	{`(?i:Microsoft)\.\w+(?:/\w+)*`, keep},
	{`\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)|-preview)?\b`, keep},
	{`<[a-z-]+>`, keep},
	{emailPattern, func(n *names, text string) string { return n.whole(text, sortName) }},
	{addressPattern, (*names).address},
	{`(?:[0-9A-Fa-f]{0,4}:){2,7}(?:\d+\.\d+\.\d+\.\d+|[0-9A-Fa-f]{0,4})|\d+\.\d+\.\d+\.\d+`, (*names).ip},
	{nameFlags + wordPattern + `(?:\s|$)`, (*names).flagValue},
	{`--[a-z-]+`, keep},
	{`"` + wordPattern + `"|'` + wordPattern + `'`, (*names).quoted},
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
	var redacted strings.Builder
	copied := 0
	for _, match := range anyPiece().FindAllStringSubmatchIndex(text, -1) {
		for i, p := range pieces {
			if match[2+2*i] >= 0 {
				redacted.WriteString(text[copied:match[0]])
				redacted.WriteString(p.redact(n, text[match[0]:match[1]]))
				copied = match[1]
				break
			}
		}
	}
	return redacted.String() + text[copied:]
}

func keep(_ *names, text string) string { return text }

func (n *names) url(text string) string {
	if strings.HasPrefix(text, "https://learn.microsoft.com/") {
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
	if _, err := netip.ParseAddr(text); err != nil && !strings.Contains(text, ".") || text == "::" {
		return text
	}
	return n.whole(text, "ip")
}

func (n *names) flagValue(text string) string {
	start := strings.IndexAny(text, " =") + 1
	value := strings.TrimSpace(text[start:])
	if key := strings.ToLower(value); n.sorts[key] == "" && (placeholders[value] || ownWords[key] || commonWords[key]) {
		return text
	}
	return text[:start] + n.name(value) + text[start+len(value):]
}

// quoted takes a word in quotes for a name, unless it is plainly the tool's or Terraform's.
func (n *names) quoted(text string) string {
	word := text[1 : len(text)-1]
	key := strings.ToLower(word)
	if strings.HasPrefix(key, "azurerm") || strings.HasPrefix(key, "azapi") || quotedWords[word] && n.sorts[key] == "" {
		return text
	}
	return text[:1] + n.name(word) + text[:1]
}

// dotted is a host, a file, a version or a path of attributes.
func (n *names) dotted(text string) string {
	switch {
	case n.issued[text] || n.own[text] || ordinaryFiles[text] || numeric.MatchString(text):
		return text
	case strings.Contains(text, "_") && n.sorts[strings.ToLower(text)] == "" || strings.HasPrefix(text, "properties."):
		return anyWord().ReplaceAllStringFunc(text, n.word)
	}
	return n.whole(text, sortName)
}

// numeric is a number, a version or a duration.
var numeric = regexp.MustCompile(`^v?\d[\d.]*(?:x|(?:[dhms]|[KMG]i?B)[\d.hms]*)?$`)

func (n *names) word(text string) string {
	switch key := strings.ToLower(text); {
	case commonWords[key] || ownWords[key] || len(text) <= 4 && numeric.MatchString(text) || len(text) == 1:
		return text
	case n.sorts[key] != "":
		return n.whole(text, sortName)
	case n.own[key] || numeric.MatchString(text) || !looksLikeName(text):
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

// looksLikeName is true of most resource names and of few words. Terraform's types and attributes stay.
func looksLikeName(word string) bool {
	if strings.HasPrefix(word, "azurerm_") || strings.HasPrefix(word, "azapi_") {
		return false
	}
	return strings.Contains(word, "-") || strings.ContainsFunc(word, unicode.IsDigit)
}
