package main

import "github.com/urfave/cli/v2"

func caseCommands() []*cli.Command { return nil }
