package attribution

import (
	"slices"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/removal"
)

// widestSkew covers a local time that was labelled as UTC, and stops short of the next day's run.
const widestSkew = 15 * time.Hour

// alignClock moves a timed apply log onto Azure's clock, when most of its destroys
// reached Azure the same while earlier or later than it says.
func (a *Analysis) alignClock(apply *Apply) {
	var offsets []time.Duration
	timed := 0
	for _, destroy := range apply.Destroys {
		if step := destroy.Step; step != nil && !step.Start.IsZero() && len(a.byKey[removal.Key(destroy.Target)]) > 0 {
			timed++
			for _, d := range a.byKey[removal.Key(destroy.Target)] {
				if offset := d.Request.Start().Sub(step.Start); d.Request.Sender == removal.Own && d.Request.HasStart() && offset.Abs() < widestSkew {
					offsets = append(offsets, offset)
				}
			}
		}
	}
	slices.Sort(offsets)
	var best time.Duration
	agreeing := 0
	for first, last := 0, 0; first < len(offsets); first++ {
		for last < len(offsets) && offsets[last]-offsets[first] < tight/2 {
			last++
		}
		if count := last - first; count > agreeing || count == agreeing && offsets[first].Abs() < best.Abs() {
			best, agreeing = offsets[first], count
		}
	}
	if agreeing >= 2 && agreeing*2 > timed && best.Abs() > tight/2 {
		apply.shift(best)
	}
}

// shift works on a copy of the log, since the evidence is shared.
func (p *Apply) shift(by time.Duration) {
	move := func(moment *time.Time) {
		if !moment.IsZero() {
			*moment = moment.Add(by)
		}
	}
	log := *p.Log
	log.Steps = slices.Clone(log.Steps)
	move(&log.First)
	move(&log.Last)
	for i := range log.Steps {
		move(&log.Steps[i].Start)
		move(&log.Steps[i].End)
	}
	for _, destroy := range p.Destroys {
		if destroy.Step != nil {
			step := *destroy.Step
			move(&step.Start)
			move(&step.End)
			destroy.Step = &step
		}
	}
	p.Log, p.ClockOffset = &log, by
}
