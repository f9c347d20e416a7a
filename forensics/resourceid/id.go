// Package resourceid parses and compares Azure Resource Manager ids.
//
// Azure's own records disagree about letter case, so an [ID] keeps the spelling
// it was given for printing and a lower-case [ID.Key] for comparing.
package resourceid

import (
	"fmt"
	"strings"
	"unicode"
)

// ID is a subscription, a resource group or a resource. The zero ID is none.
// Compare with [ID.Equal], and index maps by [ID.Key]; == minds letter case.
type ID struct {
	text string
	key  string
}

// GroupType is the type of a resource group, as its operations spell it.
const GroupType = "Microsoft.Resources/subscriptions/resourceGroups"

const subscriptionType = "Microsoft.Resources/subscriptions"

// Parse reads an id that starts with /subscriptions/ or /providers/.
// Segments may hold anything but a slash, since logs mask parts of ids.
func Parse(text string) (ID, error) {
	text = strings.TrimRight(strings.TrimSpace(text), "/")
	if !strings.HasPrefix(text, "/") {
		text = "/" + text
	}
	key := strings.ToLower(text)
	if !strings.HasPrefix(key, "/subscriptions/") && !strings.HasPrefix(key, "/providers/") {
		return ID{}, fmt.Errorf("%q is not an Azure resource id: it should start with /subscriptions/", text)
	}
	return ID{text, key}, nil
}

// From is [Parse] for callers to whom text that is no id means the zero ID.
func From(text string) ID {
	id, _ := Parse(text)
	return id
}

// String returns the id as it was spelled.
func (id ID) String() string { return id.text }

// Key returns the id in lower case.
func (id ID) Key() string { return id.key }

// IsZero reports whether this is no id.
func (id ID) IsZero() bool { return id.key == "" }

// Equal reports whether both name the same thing.
func (id ID) Equal(other ID) bool { return id.key == other.key }

// Under reports whether id lies strictly below ancestor.
func (id ID) Under(ancestor ID) bool {
	n := len(ancestor.key)
	return n > 0 && len(id.key) > n && id.key[n] == '/' && id.key[:n] == ancestor.key
}

// Name returns the last segment.
func (id ID) Name() string { return id.text[strings.LastIndexByte(id.text, '/')+1:] }

// Subscription returns the subscription id in lower case, or "" above subscription scope.
func (id ID) Subscription() string {
	rest, ok := strings.CutPrefix(id.key, "/subscriptions/")
	if !ok {
		return ""
	}
	subscription, _, _ := strings.Cut(rest, "/")
	return subscription
}

// Group returns the resource group that id is or lies in, or the zero ID.
func (id ID) Group() ID {
	if _, inGroup := id.fromGroupName(); !inGroup {
		return ID{}
	}
	return id.prefix(4)
}

// fromGroupName returns the key from the group's name on.
func (id ID) fromGroupName() (rest string, inGroup bool) {
	rest, ok := strings.CutPrefix(id.key, "/subscriptions/")
	if !ok {
		return "", false
	}
	return strings.CutPrefix(rest[strings.IndexByte(rest, '/')+1:], "resourcegroups/")
}

// IsGroup reports whether id is a resource group itself.
func (id ID) IsGroup() bool {
	rest, inGroup := id.fromGroupName()
	return inGroup && strings.IndexByte(rest, '/') < 0
}

// Type returns the full resource type, such as Microsoft.Sql/servers/databases.
// An extension resource has its own type, not that of its scope.
func (id ID) Type() string {
	segments := id.segments(make([]string, 0, usualSegments))
	provider := lastProvider(segments)
	switch {
	case provider >= 0:
		parts := append(make([]string, 0, usualSegments/2), segments[provider+1])
		for i := provider + 2; i < len(segments); i += 2 {
			parts = append(parts, segments[i])
		}
		return strings.Join(parts, "/")
	case id.IsGroup():
		return GroupType
	case len(segments) == 2:
		return subscriptionType
	}
	return ""
}

// Is reports whether id has the given type, in any letter case.
func (id ID) Is(resourceType string) bool { return strings.EqualFold(id.Type(), resourceType) }

// Parent returns what id lies directly under: the parent of a child, the scope
// of an extension, the group of a top-level resource, or the zero ID.
func (id ID) Parent() ID {
	segments := id.segments(make([]string, 0, usualSegments))
	keep := (len(segments) - 1) &^ 1
	if keep >= 2 && lastProvider(segments) == keep-2 {
		keep -= 2
	}
	return id.prefix(keep)
}

// IsTopLevel reports whether id is a resource directly inside a resource group.
func (id ID) IsTopLevel() bool { return id.Parent().IsGroup() }

// TopLevel returns the resource directly inside a resource group that id is or lies under, or the zero ID.
func (id ID) TopLevel() ID {
	for !id.IsZero() && !id.IsTopLevel() {
		id = id.Parent()
	}
	return id
}

// BetterSpelled returns whichever of two equal ids keeps more of its original
// letter case. Exports upper-case or lower-case whole ids; neither is the original.
func BetterSpelled(a, b ID) ID {
	switch {
	case a.text == b.text || b.IsZero():
		return a
	case a.IsZero():
		return b
	}
	rankA, rankB := a.spellingRank(), b.spellingRank()
	if rankA > rankB || rankA == rankB && a.text < b.text {
		return a
	}
	return b
}

func (id ID) spellingRank() int {
	rank := 0
	if strings.HasPrefix(id.text, "/subscriptions/") || strings.HasPrefix(id.text, "/providers/") {
		rank += 1000
	}
	if strings.Contains(id.text, "/resourceGroups/") {
		rank += 100
	}
	for segment := range strings.SplitSeq(id.text, "/") {
		if strings.ContainsFunc(segment, unicode.IsUpper) && strings.ContainsFunc(segment, unicode.IsLower) {
			rank++
		}
	}
	return rank
}

// usualSegments is room that stays on the caller's stack: ids are split millions of times.
const usualSegments = 16

func (id ID) segments(room []string) []string {
	if id.IsZero() {
		return nil
	}
	for segment := range strings.SplitSeq(id.text[1:], "/") {
		room = append(room, segment)
	}
	return room
}

// prefix keeps the first count segments. Lower-casing can change a string's
// length, so both spellings are cut on their own.
func (id ID) prefix(count int) ID {
	if count <= 0 {
		return ID{}
	}
	return ID{firstSegments(id.text, count), firstSegments(id.key, count)}
}

func firstSegments(path string, count int) string {
	end := 0
	for range count {
		next := strings.IndexByte(path[end+1:], '/')
		if next < 0 {
			return path
		}
		end += 1 + next
	}
	return path[:end]
}

// lastProvider looks only at even positions: a resource may be named "providers".
func lastProvider(segments []string) int {
	for i := (len(segments) - 2) &^ 1; i >= 0; i -= 2 {
		if strings.EqualFold(segments[i], "providers") {
			return i
		}
	}
	return -1
}
