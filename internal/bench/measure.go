package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"time"

	"github.com/azforensics/azforensics/internal/peak"
)

// contender is a command, and what each run of it took.
type contender struct {
	name      string
	command   []string
	wall, cpu []time.Duration
	peakBytes int64
}

func (c *contender) installed() bool {
	_, err := exec.LookPath(c.command[0])
	return err == nil
}

// run times the command. With no output, what it prints goes to the null device.
func (c *contender) run(output io.Writer) error {
	command := exec.Command(c.command[0], c.command[1:]...)
	var complaints bytes.Buffer
	command.Stdout, command.Stderr = output, &complaints
	began := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", c.name, err, complaints.Bytes())
	}
	if state := command.ProcessState; output == nil {
		c.wall, c.cpu = append(c.wall, time.Since(began)), append(c.cpu, state.UserTime()+state.SystemTime())
		c.peakBytes = max(c.peakBytes, peak.Bytes(state))
	}
	return nil
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// seconds is the median wall time, or 0 for a program that is not installed.
func (c *contender) seconds() float64 {
	if len(c.wall) == 0 {
		return 0
	}
	return median(c.wall).Seconds()
}

func (c *contender) megabytes() float64 { return float64(c.peakBytes) / 1e6 }
