package main

import "github.com/urfave/cli/v2"

func liveFlags() []cli.Flag { return nil }

// collectIfLive returns the paths to read: the arguments, or with --live the case that it collected.
func collectIfLive(c *cli.Context, _ *question) ([]string, error) { return c.Args().Slice(), nil }
