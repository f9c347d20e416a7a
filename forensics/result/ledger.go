package result

import "time"

// Ledger says what became of everything that could hide a loss. A result is clean
// only if each account adds up and no entry ends as a gap.
type Ledger struct {
	Accounts []Account `json:"accounts"`
	// Exports are the Activity Log exports at hand, one entry for each subscription in each.
	Exports []Export `json:"exports"`
}

// Account is one kind of item. Total is counted apart from the entries, whose counts add up to it.
type Account struct {
	Of      Items   `json:"of"`
	Total   int     `json:"total"`
	Entries []Entry `json:"entries"`
}

// Items names what an account counts.
type Items string

// A command keeps the accounts that bear on its question.
const (
	// ItemsFiles are the files given, and those in the folders and archives given.
	ItemsFiles Items = "files"
	// ItemsDestroys are the destroys in plans and apply logs.
	ItemsDestroys Items = "destroys"
	// ItemsEvents are the events that may remove something: deletes, purges, moves and writes of a parent.
	ItemsEvents Items = "events"
	// ItemsDepartures are the resources that left a state, or that a refresh found gone.
	ItemsDepartures Items = "departures"
	// ItemsDrift are the entries of "changed outside of Terraform".
	ItemsDrift Items = "drift"
)

// Entry counts the items that ended alike.
type Entry struct {
	EndsAs Ending `json:"ends_as"`
	Reason Reason `json:"reason"`
	Count  int    `json:"count"`
	// Examples are the first few.
	Examples []Citation `json:"examples"`
}

// Ending is what became of an item.
type Ending string

// Only a file ends as read.
const (
	EndsRead        Ending = "read"
	EndsDeletion    Ending = "deletion"
	EndsNonDeletion Ending = "non-deletion"
	EndsOutOfScope  Ending = "out-of-scope"
	EndsGap         Ending = "gap"
)

// Reason is a stable word for why an item ended as it did. For a gap it is the gap's code.
type Reason string

// Export is what one export shows of one subscription. Pages, and an archive's blobs, count as one.
type Export struct {
	Subscription string    `json:"subscription"`
	File         string    `json:"file"`
	From         time.Time `json:"from"`
	To           time.Time `json:"to"`
	Events       int       `json:"events"`
	// Only is what all its events have in common, and so what it may have been filtered by.
	Only Filters `json:"only"`
}

// Filters has "" for whatever varies.
type Filters struct {
	Status string `json:"status"`
	// ResourceGroup is an id.
	ResourceGroup string `json:"resource_group"`
	Caller        string `json:"caller"`
	Provider      string `json:"provider"`
	Operation     string `json:"operation"`
}
