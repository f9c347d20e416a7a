package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyMemory is what a command may take before the collector works harder to hold it back.
const roomyMemory = 256 << 20

// limitHeapGrowth has a large heap collected sooner. Go lets a heap double first, but
// a command keeps most of what it has read, so that would only double its peak memory.
func limitHeapGrowth() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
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
