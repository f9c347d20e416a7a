// Package redact takes secrets out of Terraform's files and ARM templates, and
// leaves every line and record where it was, so that citations still hold.
package redact

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// shortestSpread keeps a secret such as "true" from being hunted through other values.
const shortestSpread = 6

var (
	resourceIDs = regexp.MustCompile(`(?i)/subscriptions/[^\s"\\?\]]+`)
	// credentials finds secrets by their own form, wherever they stand.
	credentials = regexp.MustCompile(`(?i)(\b(?:AccountKey|SharedAccessKey|AccessKey|Password|Pwd|client_secret|sig)=|\bBearer )[^\s;&"\\(]+` +
		`|(://[^\s/:@"\\]+:)[^\s/@"\\]+(@)|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-"]*`)
)

// redactor makes two passes. The first learns the secrets from where they are
// marked; the second also takes them out of wherever else they went.
type redactor struct {
	// public holds the resource ids, in lower case. What is part of one is no secret.
	public   string
	learned  map[string]bool
	spreader *strings.Replacer
	// numbers keep equal secrets equal and others apart, so that a change still shows.
	numbers map[string]int
	// secureNames are the variables and template parameters declared secret, in lower case.
	secureNames map[string]bool
}

// Secrets rewrites texts in place. They are taken together, since a secret that
// one file marks may stand unmarked in another.
func Secrets(texts []*string) {
	r := &redactor{learned: map[string]bool{}, numbers: map[string]int{}, secureNames: map[string]bool{}, spreader: strings.NewReplacer()}
	ids := map[string]bool{"complete incremental": true}
	for _, text := range texts {
		for _, id := range resourceIDs.FindAllString(*text, -1) {
			ids[strings.ToLower(id)] = true
		}
	}
	r.public = strings.Join(slices.Sorted(maps.Keys(ids)), "\n")
	// A declaration can come after the value it marks, so learning takes two rounds.
	for range 2 {
		for _, text := range texts {
			r.file(*text)
		}
	}
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(r.learned), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		for _, spelling := range []string{secret, escaped(secret), escaped(escaped(secret))} {
			pairs = append(pairs, spelling, r.placeholder(secret))
		}
	}
	r.spreader = strings.NewReplacer(pairs...)
	for _, text := range texts {
		*text = r.file(*text)
	}
}

// hide returns what stands in for a value that is marked or named as a secret.
func (r *redactor) hide(value string, isMarked bool) string {
	if value == "" || strings.Contains(r.public, strings.ToLower(value)) {
		return value
	}
	// A name is only a hint: secret_permissions holds words such as "Delete".
	isWord := len(value) < 16 && !strings.ContainsFunc(value, func(letter rune) bool { return !unicode.IsLetter(letter) })
	if len(value) >= shortestSpread && (isMarked || !isWord) {
		r.learned[value] = true
	}
	return r.placeholder(value)
}

func (r *redactor) placeholder(secret string) string {
	return fmt.Sprintf("(sensitive %d)", r.number(secret))
}

func (r *redactor) number(secret string) int {
	if r.numbers[secret] == 0 {
		r.numbers[secret] = len(r.numbers) + 1
	}
	return r.numbers[secret]
}

// sweep takes known secrets, and whatever looks like a credential, out of any text.
func (r *redactor) sweep(text string) string {
	text = r.spreader.Replace(text)
	if !strings.ContainsAny(text, "=@") && !strings.Contains(text, "eyJ") && !strings.Contains(text, "earer ") && !strings.Contains(text, "-----") {
		return text
	}
	return credentials.ReplaceAllStringFunc(text, func(found string) string {
		around := credentials.FindStringSubmatch(found)
		if around == nil {
			return r.placeholder(found)
		}
		return around[1] + around[2] + r.placeholder(found) + around[3]
	})
}

func escaped(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}
