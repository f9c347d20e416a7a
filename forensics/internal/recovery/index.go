package recovery

import (
	"slices"
	"strings"
	"sync"

	"github.com/azforensics/azforensics/forensics/internal/activity"
	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/attribution"
	"github.com/azforensics/azforensics/forensics/internal/catalog"
	"github.com/azforensics/azforensics/forensics/internal/estate"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/internal/terraform"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/forensics/result"
)

// index finds what the evidence has on a resource. Its maps are by the key of an id, unless they say otherwise.
type index struct {
	estate *estate.Estate
	set    *evidence.Set
	// deletions are all that succeeded, whether or not they are asked about, oldest first.
	deletions    map[string][]*attribution.Deletion
	descriptions map[string][]*arm.Description
	// entries are by [entryKey], and asked by a list's path in lower case.
	entries map[string][]*deleted
	asked   map[string]arm.Asked
	// predates holds the plans and states that still have something which was lost and not made again.
	predates map[*estate.Snapshot]bool
	// tops keeps the observations of top-level resources, which each of their children asks for.
	tops map[string]observations
	made map[*terraform.Plan]map[string]bool
	// These are read only if a loss needs them. writes holds the last write of each id that is named like a restored copy.
	surroundings func() *surroundings
	writes       func() map[string]*activity.Event
}

func newIndex(analysis *attribution.Analysis, set *evidence.Set) *index {
	x := &index{
		estate: analysis.Estate, set: set, deletions: make(map[string][]*attribution.Deletion, len(analysis.Deletions)),
		descriptions: map[string][]*arm.Description{},
		entries:      indexEntries(set.ARM.Deleted), asked: map[string]arm.Asked{}, predates: map[*estate.Snapshot]bool{},
		tops: map[string]observations{}, made: map[*terraform.Plan]map[string]bool{},
	}
	x.surroundings, x.writes = sync.OnceValue(x.readSurroundings), sync.OnceValue(x.readRestoredWrites)
	for i := range set.ARM.Descriptions {
		description := &set.ARM.Descriptions[i]
		x.descriptions[description.ID.Key()] = append(x.descriptions[description.ID.Key()], description)
	}
	for _, asked := range set.ARM.Asked {
		if path := strings.ToLower(asked.Path); !asked.Time.Before(x.asked[path].Time) {
			x.asked[path] = asked
		}
	}
	for _, d := range slices.SortedStableFunc(slices.Values(analysis.Deletions), func(a, b *attribution.Deletion) int { return a.Time.Compare(b.Time) }) {
		if d.Outcome != result.OutcomeDeleted {
			continue
		}
		x.deletions[d.Resource.Key()] = append(x.deletions[d.Resource.Key()], d)
		for _, seen := range x.sightings(d.Resource) {
			if seen.Snapshot != nil && !d.Recreated {
				x.predates[seen.Snapshot] = true
			}
		}
	}
	return x
}

func (x *index) readRestoredWrites() map[string]*activity.Event {
	writes := x.set.Log.OtherWrites(func(write *activity.Event) bool {
		return write.Status == activity.Succeeded && strings.Contains(write.Resource.Key(), catalog.RestoredSuffix)
	})
	last := map[string]*activity.Event{}
	for _, write := range writes {
		last[write.Resource.Key()] = write
	}
	return last
}

func (x *index) sightings(id resourceid.ID) []estate.Sighting {
	if found := x.estate.Find(id); found != nil {
		return found.Sightings
	}
	return nil
}
