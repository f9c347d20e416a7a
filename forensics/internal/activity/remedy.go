package activity

import (
	"regexp"
	"time"
)

// The codes of the gaps that reading an export can show.
const (
	GapExactly50      = "log-exactly-50"
	GapAtLimit        = "log-at-row-limit"
	GapHasNextPage    = "log-has-next-page"
	GapDamaged        = "damaged-file"
	GapUnreadableRows = "log-unreadable-rows"
	GapUnknownWords   = "log-unknown-words"
)

// PortalSteps gets the same export as [ExportCommand] from the Azure portal.
const PortalSteps = "Monitor > Activity log: choose the subscription, set Timespan to cover the incident, remove the other filters, then Download as CSV."

var guid = regexp.MustCompile(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// ExportCommand returns the command that exports a span of a subscription's log in full.
// Without a subscription it uses az's current one; without a start, all that Azure still holds.
func ExportCommand(subscription string, from, to time.Time) string {
	command := "az monitor activity-log list"
	// Anything but an id came from the evidence, and must not reach a shell.
	if guid.MatchString(subscription) {
		command += " --subscription " + subscription
	}
	if !from.IsZero() {
		command += " --start-time " + from.UTC().Format(time.RFC3339)
	}
	if !to.IsZero() {
		command += " --end-time " + to.Add(time.Second-1).UTC().Format(time.RFC3339)
	}
	switch {
	case from.IsZero() && to.IsZero():
		command += " --offset 89d"
	case from.IsZero() || to.IsZero():
		// With one bound alone, az reads six hours.
		command += " --offset 7d"
	}
	return command + " --max-events 1000000 --output json > activity-log-full.json"
}

// Problem is why a whole export cannot be read, and what would settle it.
type Problem struct{ Cause, Hint string }

func (p *Problem) Error() string { return p.Cause + "\nhint: " + p.Hint }
