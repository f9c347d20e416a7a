// Package timetext reads times as people copy them and exports spell them.
package timetext

import (
	"fmt"
	"time"
)

// Parse reads a time. One with no zone is taken as UTC, and zoned is false.
func Parse(text string) (moment time.Time, zoned bool, err error) {
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment.UTC(), true, nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02 15:04", time.DateOnly} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, false, nil
		}
	}
	return time.Time{}, false, fmt.Errorf("cannot read %q as a time: write it as 2026-03-14T09:30:00Z", text)
}
