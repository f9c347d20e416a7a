package timetext

import (
	"strings"
	"time"
)

// ParseExpiry reads the moment at which something stops holding. A date alone holds to the end of that day, in UTC.
func ParseExpiry(text string) (time.Time, error) {
	moment, _, err := Parse(text)
	if isDate := !strings.Contains(text, ":") && moment.Equal(moment.Truncate(24*time.Hour)); isDate && err == nil {
		moment = moment.AddDate(0, 0, 1)
	}
	return moment, err
}
