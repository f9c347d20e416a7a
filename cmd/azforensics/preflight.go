package main

import "github.com/urfave/cli/v2"

func preflightCommands() []*cli.Command { return nil }
