package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a shell's completion script",
		ArgsUsage: "bash|zsh|fish|powershell",
		Description: `Load it from the shell's start-up file, as in: source <(azforensics completion bash)

Examples:
   azforensics completion bash
   azforensics completion fish`,
		Action: printCompletion,
	}
}

// printCompletion writes the words into the script. The library's own scripts
// run the half-typed command on each Tab, which could start a live collection.
func printCompletion(c *cli.Context) error {
	var script string
	switch shell := c.Args().First(); shell {
	case "bash":
		script = bashCompletion(c.App)
	case "zsh":
		script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion(c.App)
	case "fish":
		var err error
		if script, err = c.App.ToFishCompletion(); err != nil {
			return err
		}
	case "powershell":
		script = powershellCompletion(c.App)
	default:
		return fmt.Errorf("unknown shell %q: expected bash, zsh, fish or powershell", shell)
	}
	_, err := io.WriteString(c.App.Writer, script)
	return err
}

// eachCommand formats one line for each command from its name and its flags.
func eachCommand(app *cli.App, format string) (names, lines string) {
	for _, command := range app.VisibleCommands() {
		var flags []string
		for _, flag := range command.VisibleFlags() {
			flags = append(flags, "--"+flag.Names()[0])
		}
		names += command.Name + " "
		lines += fmt.Sprintf(format, command.Name, strings.Join(flags, " "))
	}
	return strings.TrimSpace(names), lines
}

func bashCompletion(app *cli.App) string {
	names, cases := eachCommand(app, "      %s) words='%s' ;;\n")
	return `_azforensics() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  if [ "$COMP_CWORD" = 1 ]; then
    words='` + names + `'
  elif [ "${COMP_WORDS[COMP_CWORD-1]}" = --format ]; then
    words='text json markdown html csv sarif'
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
` + cases + `    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _azforensics azforensics
`
}

func powershellCompletion(app *cli.App) string {
	names, entries := eachCommand(app, "    '%s' = '%s'\n")
	return `Register-ArgumentCompleter -Native -CommandName azforensics -ScriptBlock {
  param($word, $line)
  $flags = @{
` + entries + `  }
  $command = "$($line.CommandElements[1])"
  $words = if (-not $flags.ContainsKey($command)) { '` + names + `' } elseif ($word -like '-*') { $flags[$command] }
  "$words".Split(' ') | Where-Object { $_ -and $_.StartsWith($word) }
}
`
}
