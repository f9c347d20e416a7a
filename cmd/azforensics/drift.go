package main

import "github.com/urfave/cli/v2"

func driftCommands() []*cli.Command { return nil }
