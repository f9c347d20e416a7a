package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapHeadroom is how much garbage may pile up between collections of a large heap.
	heapHeadroom = 48 << 20
	// leastGCPercent keeps the collector's work in proportion to the heap, however large that grows.
	leastGCPercent, usualGCPercent = 20, 100
)

// limitHeapGrowth has a large heap collected sooner. Go lets a heap double first, but
// a command keeps most of what it has read, so that would only double its peak memory.
func limitHeapGrowth() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercentFor(live[0].Value.Uint64()))
	// Nothing refers to the new value, so the next collection calls this again.
	runtime.AddCleanup(new(*int), func(struct{}) { limitHeapGrowth() }, struct{}{})
}

func gcPercentFor(liveBytes uint64) int {
	return int(min(max(100*heapHeadroom/max(liveBytes, 1), leastGCPercent), usualGCPercent))
}
