package result

import "time"

// Recovery says whether one lost resource can come back, and how.
type Recovery struct {
	ResourceID string `json:"resource_id"`
	// Prospect is "recoverable", "conditional", "expired", "purged", "none" or "unknown".
	Prospect string     `json:"prospect"`
	Deadline *time.Time `json:"deadline"`
	// How is the step in words, and Command the same as a shell command where there is one.
	How     string `json:"how"`
	Command string `json:"command"`
	Source  string `json:"source"`
}
