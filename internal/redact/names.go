package redact

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/internal/phrasebook"
)

// Sorts of identifier that no field or id names.
const (
	sortFile  = "file"
	sortLabel = "label"
	sortName  = "name"
)

// nameFields hold one identifier each, unless it is an id. The value is the stand-in's prefix.
var nameFields = map[string]string{
	"caller": "caller", "principal": "caller", "client_ip": "ip", "correlation_id": "correlation",
	"name": "deployment", "rollback_to": "deployment", "resource_group": "group", "resource_groups": "group",
	"subscription": "subscription", "subscriptions": "subscription", "storage_account": "storageaccount", "display_name": "caller",
	"ip_address": "ip", "principal_id": "principal", "role": "role", "zone": "zone", "host": "host",
}

var (
	wholeGUID     = regexp.MustCompile(`^` + guidPattern + `$`)
	wholeEmail    = compileLater(`^` + emailPattern + `$`)
	wholeWord     = compileLater(`^` + wordPattern + `$`)
	attributePath = regexp.MustCompile(`^[a-z0-9_.\[\]]+$`)
	attributeName = regexp.MustCompile(`^[a-z0-9_]+`)
	errorCode     = regexp.MustCompile(`^(?:[A-Z][a-z]+){2,}\b`)
	camelWord     = regexp.MustCompile(`[A-Za-z][a-z]+`)
	position      = regexp.MustCompile(`^\d{1,3}$`)
	hasWord       = regexp.MustCompile(`[\pL\pN]`)
	extension     = regexp.MustCompile(`^\.(json|jsonl|csv|log|txt|tfstate|zip|gz|tf|md)$`)
)

// azureOwn are names that Azure gives, which identify nobody.
var azureOwn = setOf("default current master $web $logs azurecontainerservice")

// names gives out the stand-ins.
type names struct {
	// sorts holds what each known identifier is, by its lower case.
	sorts map[string]string
	// own holds the rule ids, codes and attributes of this result, which prose may quote.
	own map[string]bool
	// read holds the prose that has been learned from, since much of it repeats.
	read map[string]bool
	// odd holds the identifiers that are more than a word, as they are spelled.
	odd      map[string]bool
	replacer *strings.Replacer
	standIns map[string]string
	issued   map[string]bool
	counts   map[string]int
}

func newNames() *names {
	return &names{
		sorts: map[string]string{}, own: map[string]bool{}, read: map[string]bool{}, odd: map[string]bool{},
		standIns: map[string]string{}, issued: map[string]bool{}, counts: map[string]int{},
	}
}

func (n *names) learn(field, text string) {
	switch {
	case text == withheld:
	case ownFields[field]:
		n.learnOwn(text)
	case field == "forced_by" || field == attributeField:
		// Below its first step, a path may hold the user's keys.
		if attributePath.MatchString(text) && !strings.HasPrefix(text, "tags") && field == "forced_by" {
			n.own[text] = true
		}
		n.own[attributeName.FindString(text)] = true
	case field == "error":
		n.own[strings.ToLower(errorCode.FindString(text))] = true
	case field == "path" || field == "file":
		// A name that we suggest, such as plan.json, identifies nobody.
		if !strings.Contains(text, ".") || !phrasebook.Has(text) {
			n.add(text, sortFile)
		}
	case strings.HasPrefix(text, "/") && !resourceid.From(text).IsZero() && !proseFields[field]:
		n.learnID(text)
	case nameFields[field] != "":
		n.add(text, nameFields[field])
	case field == "resources" && !anyAddress().MatchString(text):
		n.add(text, sortName)
	}
	if strings.Contains(text, "/") && !n.read[text] {
		n.read[text] = true
		for _, id := range anyID.FindAllString(text, -1) {
			n.learnID(strings.TrimRight(id, "."))
		}
	}
}

// learnOwn takes the words of a type or a code, which a sentence may print apart.
func (n *names) learnOwn(text string) {
	if n.own[strings.ToLower(text)] {
		return
	}
	n.own[strings.ToLower(text)] = true
	for _, word := range slices.Concat(camelWord.FindAllString(text, -1), anyWord().FindAllString(text, -1)) {
		word = strings.ToLower(word)
		n.own[word], n.own[singular(word)] = true, true
	}
}

// proseFields may start with an id, but go on.
var proseFields = setOf("message headline explanation shows text remedy detail title rival ruled_out")

func (n *names) learnID(id string) {
	mapSegments(id, func(name, sort string) string {
		n.add(name, sort)
		return name
	})
	n.learnOwn(resourceid.From(id).Type())
}

func (n *names) add(name, sort string) {
	if key := strings.ToLower(name); n.sorts[key] == "" || n.sorts[key] == sortName {
		n.sorts[key] = sort
	}
	if !n.odd[name] && !wholeWord().MatchString(name) && hasWord.MatchString(name) {
		n.odd[name] = true
	}
}

// seal ends the learning. The longest name goes first, so that one inside another does not split it.
// The reasons go wherever a sentence quotes them.
func (n *names) seal(reasons []string) {
	var pairs []string
	for _, reason := range reasons {
		// A single word is a name like any other.
		if strings.Contains(reason, " ") {
			pairs = append(pairs, reason, withheld)
		} else {
			n.add(reason, sortName)
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(n.odd), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		pairs = append(pairs, name, n.whole(name, sortName))
	}
	n.replacer = strings.NewReplacer(pairs...)
}

// whole gives the stand-in for an identifier. Its sort is used if the name was not learned as another.
func (n *names) whole(name, sort string) string {
	key := strings.ToLower(name)
	namesNobody := name == "" || azureOwn[key] || position.MatchString(name)
	if n.issued[name] || namesNobody {
		return name
	}
	if standIn, known := n.standIns[key]; known {
		return standIn
	}
	sort = cmp.Or(n.sorts[key], sort)
	shape := sort + "-%d"
	switch {
	case wholeGUID.MatchString(name):
		sort, shape = "guid", "00000000-0000-0000-0000-%012d"
	case wholeEmail().MatchString(name):
		sort, shape = "user", "user-%d@example.com"
	case sort == sortFile && extension.MatchString(path.Ext(key)):
		shape += path.Ext(key)
	}
	for {
		n.counts[sort]++
		// A stand-in must not be the real name of something else.
		if standIn := fmt.Sprintf(shape, n.counts[sort]); n.sorts[standIn] == "" {
			n.standIns[key], n.issued[standIn] = standIn, true
			return standIn
		}
	}
}

var typeWord = regexp.MustCompile(`^[A-Za-z]+$`)

// mapSegments changes the names in an id, and keeps its types.
func mapSegments(id string, change func(name, sort string) string) string {
	segments := strings.Split(id, "/")
	for i := 2; i < len(segments); i += 2 {
		switch kind := strings.ToLower(segments[i-1]); {
		case kind == "providers", segments[i] == "":
		case kind == "resourcegroups":
			segments[i] = change(segments[i], "group")
		case typeWord.MatchString(kind):
			segments[i] = change(segments[i], singular(kind))
		default:
			segments[i-1], segments[i] = change(segments[i-1], sortName), change(segments[i], sortName)
		}
	}
	return strings.Join(segments, "/")
}

func singular(kind string) string {
	if stem, ok := strings.CutSuffix(kind, "ies"); ok {
		return stem + "y"
	}
	if stem, ok := strings.CutSuffix(kind, "sses"); ok {
		return stem + "ss"
	}
	return strings.TrimSuffix(kind, "s")
}
