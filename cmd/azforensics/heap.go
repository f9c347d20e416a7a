package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyMemory is what a command may take before the collector works harder to hold it back.
const roomyMemory = 256 << 20

// tuneCollector has a small heap collected less often and a large one sooner. Go lets any heap
// double first, but a command keeps most of what it has read, so a collection frees little.
func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
		limitHeapGrowth()
	}
}

func limitHeapGrowth() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimitFor(int64(live[0].Value.Uint64())))
	// Nothing refers to the new value, so the next collection calls this again.
	runtime.AddCleanup(new(*int), func(struct{}) { limitHeapGrowth() }, struct{}{})
}

// memoryLimitFor gives way once what is kept fills the limit, or the collector would run without pause.
func memoryLimitFor(liveBytes int64) int64 {
	// The runtime's own memory counts towards the limit, and takes up to a seventh of it.
	if liveBytes < roomyMemory-roomyMemory/7 {
		return roomyMemory
	}
	return liveBytes + liveBytes/2
}
