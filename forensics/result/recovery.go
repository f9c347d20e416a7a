package result

import "time"

// Recovery says whether one lost resource can come back, and how.
// A Result lists them in the order in which to act.
type Recovery struct {
	ResourceID   string `json:"resource_id"`
	ResourceType string `json:"resource_type"`
	// DeletedAt is the Time of the deletion that this answers.
	DeletedAt *time.Time `json:"deleted_at"`
	HoldsData bool       `json:"holds_data"`
	Prospect  Prospect   `json:"prospect"`
	// Deadline is the next moment at which the way back may close, or when it closed.
	Deadline *time.Time `json:"deadline"`
	// Window is how long the way back lasts, such as "14 days" or "7 days to 90 days". Of a
	// range, Deadline takes the shortest until that has passed, and then the longest.
	Window string `json:"window"`
	// How is the step in words, and Command the same as a shell command where there is one.
	How     string `json:"how"`
	Command string `json:"command"`
	// Arguments is Command before quoting. One in angle brackets is for a person to fill in.
	Arguments []string `json:"arguments"`
	Source    string   `json:"source"`
	// After is the lost group or parent that must be back first.
	After string `json:"after"`
	// WithParent is true when restoring After brings this back too.
	WithParent bool    `json:"with_parent"`
	Reapply    Reapply `json:"reapply"`
}

// Prospect is whether a lost resource can come back.
type Prospect string

// ProspectConditional depends on a tier, a setting, a backup or Microsoft's best effort.
const (
	ProspectRecoverable Prospect = "recoverable"
	ProspectConditional Prospect = "conditional"
	ProspectExpired     Prospect = "expired"
	ProspectPurged      Prospect = "purged"
	ProspectNone        Prospect = "none"
	ProspectUnknown     Prospect = "unknown"
)

// Open reports whether there is still a way back to try.
func (p Prospect) Open() bool { return p == ProspectRecoverable || p == ProspectConditional }

// Reapply is what applying the Terraform configuration again does for a lost resource.
type Reapply string

// ReapplyRemoved is for what the configuration no longer has. ReapplyWithOwner is for
// what returns only if its parent, owner or template makes it. ReapplyDone is already made again.
// ReapplyNameHeld meets a soft-deleted resource of the same name.
const (
	ReapplyEmpty     Reapply = "rebuilds-empty"
	ReapplyNameHeld  Reapply = "name-held"
	ReapplyRebuilds  Reapply = "rebuilds"
	ReapplyUnmanaged Reapply = "unmanaged"
	ReapplyRemoved   Reapply = "removed"
	ReapplyWithOwner Reapply = "with-owner"
	ReapplyDone      Reapply = "done"
	ReapplyUnknown   Reapply = "unknown"
)
