package catalog

import (
	"time"

	"github.com/azforensics/azforensics/forensics/result"
)

const (
	day   = 24 * time.Hour
	learn = "https://learn.microsoft.com/"
)

// WayBack is what Microsoft documents about getting one type of resource back.
type WayBack struct {
	Prospect result.Prospect
	// It closes between Shortest and Longest after the delete. A zero Longest means that the window is fixed.
	Shortest, Longest time.Duration
	// RetentionDays is the azurerm attribute that fixes the window, as "name" or "block.name".
	RetentionDays string
	How           string
	// Command is split at spaces. The recovery package fills in its {words}.
	Command string
	Source  string
	// BringsChildren is true when a restore brings back what lay under the resource.
	BringsChildren bool
	// HoldsName is true when Azure keeps the name until the resource is recovered or purged.
	HoldsName bool
	// ForfeitedByName is true when a new resource of the same name closes the way back.
	ForfeitedByName bool
	// NameReuse says what harm a new resource of the same name does, if any.
	NameReuse string
	// LostWithGroup is true when there is no way back once its group is deleted.
	LostWithGroup bool
	// ComesFirst is true when other restores may need its keys.
	ComesFirst bool
	// Variants replace this way back for a resource with certain settings. The first that fits applies.
	Variants []Variant
}

// Variant is the way back of a resource whose azurerm attribute, "name" or "block.name", has a value.
type Variant struct {
	Attribute, Value string
	WayBack          WayBack
}

func noWayBack(how, page string) WayBack {
	return WayBack{Prospect: result.ProspectNone, How: how, Source: learn + page}
}
