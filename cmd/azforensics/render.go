package main

import "github.com/urfave/cli/v2"

func renderCommands() []*cli.Command { return nil }
