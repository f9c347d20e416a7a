package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"
)

const (
	// gracePeriod is how long an interrupted command has to tidy up. With lastWords it stays under a second.
	gracePeriod = 700 * time.Millisecond
	// lastWords bounds the message, as standard error may be a pipe that nobody reads.
	lastWords   = 100 * time.Millisecond
	interrupted = "azforensics: interrupted"
)

// runUntilSignal cancels the command on Ctrl-C or SIGTERM, and leaves without it once grace has passed.
// Whatever writes a file watches the context, so what is left behind is only computing or waiting.
func runUntilSignal(grace time.Duration) int {
	// The signals stay caught until the exit, so that a second one cannot cut the tidying short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ended := make(chan int, 1)
	go func() { ended <- run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr) }()
	select {
	case status := <-ended:
		return status
	case <-ctx.Done():
	}
	select {
	case <-ended:
	case <-time.After(grace):
		go fmt.Fprintln(os.Stderr, interrupted)
		time.Sleep(lastWords)
	}
	return exitError
}

// unlessInterrupted stops waiting for work once ctx is cancelled, so that the caller's deferred tidying runs.
// The work goes on until the process ends, so it must make no file.
func unlessInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var none, value T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	ended := make(chan error, 1)
	go func() {
		var err error
		// Go's own status for a panic is 2, and run cannot catch one in this goroutine.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
			}
			ended <- err
		}()
		value, err = work()
	}()
	select {
	case err := <-ended:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
