package recovery

import (
	"strings"
	"time"
	"unicode"

	"github.com/azforensics/azforensics/forensics/resourceid"
)

// restoreMargin puts a restore point safely before the delete began; the log gives when it ended.
const restoreMargin = 15 * time.Minute

// fill turns a way back's command into arguments. What the evidence does not
// give becomes a blank in angle brackets.
func fill(command string, id resourceid.ID, location string, deleted *time.Time) []string {
	if command == "" {
		return nil
	}
	arguments := strings.Fields(command + " --subscription {subscription}")
	for i, argument := range arguments {
		word, suffix, isWord := strings.Cut(strings.TrimPrefix(argument, "{"), "}")
		if !isWord {
			continue
		}
		var value string
		switch word {
		case "id":
			value = id.String()
		case "name":
			value = id.Name()
		case "group":
			value = id.Group().Name()
		case "subscription":
			value = id.Subscription()
		case "location":
			value = location
		case "top":
			value, word = topOf(id).Name(), "parent-name"
		case "before":
			if word = "time-before-the-delete"; deleted != nil {
				value = deleted.UTC().Add(-restoreMargin).Format(time.RFC3339)
			}
		}
		if arguments[i] = value + suffix; !isPlainValue(value) {
			arguments[i] = "<" + word + ">"
		}
	}
	return arguments
}

// isPlainValue refuses what no quoting makes safe: az reads "-x" as a flag and "@x" as a file.
func isPlainValue(value string) bool {
	return value != "" && value[0] != '-' && value[0] != '@' && !strings.Contains(value, "=@") && !strings.ContainsFunc(value, unicode.IsControl)
}

func topOf(id resourceid.ID) resourceid.ID {
	for !id.IsZero() && !id.IsTopLevel() {
		id = id.Parent()
	}
	return id
}
