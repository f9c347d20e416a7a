package audit

import (
	"time"

	"github.com/azforensics/azforensics/forensics/internal/investigation"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

const day = 24 * time.Hour

var count, clock = investigation.Count, investigation.Clock

func some(names []string) string {
	const mostNamed = 3
	return investigation.Some(names, mostNamed)
}

func namesOf(ids []resourceid.ID) string { return some(each(ids, resourceid.ID.Name)) }

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// split parts a list into what passes a test and the rest.
func split[T any](list []T, test func(T) bool) (passed, rest []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}
