package drift

import (
	"strconv"
	"strings"
	"time"
)

// mostNamed is how many of a list a sentence spells out.
const mostNamed = 4

func few(names []string) string {
	if more := len(names) - mostNamed; more > 0 {
		names = append(names[:mostNamed:mostNamed], strconv.Itoa(more)+" more")
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func clock(moment time.Time) string { return moment.UTC().Format(time.DateTime) + " UTC" }
