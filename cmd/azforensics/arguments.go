package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags ahead of its evidence, because the parser
// stops at the first argument that is no flag.
func flagsFirst(app *cli.App, arguments []string) []string {
	if len(arguments) < 2 || app.Command(arguments[1]) == nil {
		return arguments
	}
	takesValue := map[string]bool{}
	for _, flag := range app.Command(arguments[1]).Flags {
		if described, ok := flag.(cli.DocGenerationFlag); ok {
			for _, name := range flag.Names() {
				takesValue[name] = described.TakesValue()
			}
		}
	}
	var flags, operands []string
	for rest := arguments[2:]; len(rest) > 0; rest = rest[1:] {
		switch argument := rest[0]; {
		case argument == "--":
			operands, rest = append(operands, rest[1:]...), rest[len(rest)-1:]
		case argument == "-" || !strings.HasPrefix(argument, "-"):
			operands = append(operands, argument)
		case !takesValue[strings.TrimLeft(argument, "-")]:
			flags = append(flags, argument)
		case len(rest) == 1:
			// The parser names the missing value only when the flag comes last.
			return slices.Concat(arguments[:2], flags, rest)
		default:
			flags, rest = append(flags, argument, rest[1]), rest[1:]
		}
	}
	if len(operands) > 0 {
		flags = append(flags, "--")
	}
	return slices.Concat(arguments[:2], flags, operands)
}
