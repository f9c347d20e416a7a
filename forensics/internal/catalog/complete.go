// Package catalog holds what is known about Azure's resource types.
package catalog

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed complete.txt
var exceptionsText string

// The marks that complete.txt puts before a type.
const (
	markLeft    = '-'
	markDeleted = '+'
	markLikely  = '?'
)

// endpoint matches the top-level names that are calls, views or settings rather than resources.
var endpoint = regexp.MustCompile(`^(?:deleted|validate|generate|calculate|fetch|get|verify|accept|migrateto|migratefrom)|` +
	`^(?:registeredsubscriptions|diagnosticsettings(?:categories)?|usages|quotas|capabilities|metadata|recommendations|agreements)$`)

// exceptions maps each known namespace to its marked types.
var exceptions = sync.OnceValue(func() map[string]map[string]byte {
	table := map[string]map[string]byte{}
	var types map[string]byte
	for line := range strings.Lines(exceptionsText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if mark := word[0]; mark == markLeft || mark == markDeleted || mark == markLikely {
				types[word[1:]] = mark
				continue
			}
			types = map[string]byte{}
			table["microsoft."+word] = types
		}
	}
	return table
})

// CompleteModeDeletes reports whether a Complete-mode deployment deletes a resource
// of this type that its template leaves out. The rule is that it deletes top-level
// resources and leaves children, which still go when their parent does. The answer
// is not known when Microsoft's account does not cover the namespace or the child.
func CompleteModeDeletes(resourceType string) (deletes, known bool) {
	answer, found := answers.Load(resourceType)
	if !found {
		deletes, known = lookUp(resourceType)
		answer, _ = answers.LoadOrStore(strings.Clone(resourceType), [2]bool{deletes, known})
	}
	pair := answer.([2]bool)
	return pair[0], pair[1]
}

// IsListed reports whether resource lists show a top-level type. They leave out those that Complete mode does.
func IsListed(resourceType string) bool {
	deletes, known := CompleteModeDeletes(resourceType)
	return deletes && known
}

// answers remembers each type's, as a large incident asks of a few types a million times.
var answers sync.Map

func lookUp(resourceType string) (deletes, known bool) {
	namespace, name, _ := strings.Cut(strings.ToLower(resourceType), "/")
	types, known := exceptions()[namespace]
	switch types[name] {
	case markLeft:
		return false, true
	case markDeleted:
		return true, true
	case markLikely:
		return true, false
	}
	return name != "" && !strings.Contains(name, "/") && !endpoint.MatchString(name), known
}
