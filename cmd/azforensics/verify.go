package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics"
	"github.com/azforensics/azforensics/forensics/result"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check a case, as a folder or a zip, against its manifest",
		ArgsUsage: "DIR",
		Description: `Exits 0 when the case is whole, 2 when a file is changed, missing or added,
and 3 when the collection did not finish.

Examples:
   azforensics verify release-42
   azforensics verify release-42.zip`,
		Action: verify,
	}
}

func verify(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("name one case folder\nhint: azforensics verify DIR")
	}
	saved, err := forensics.OpenCase(c.Args().First())
	if err != nil {
		return err
	}
	changed, missing, added, err := saved.Verify(c.Context)
	if err != nil {
		return err
	}
	for _, difference := range []struct {
		kind  string
		paths []string
	}{{"changed", changed}, {"missing", missing}, {"added", added}} {
		for _, path := range difference.paths {
			fmt.Fprintf(c.App.Writer, "%-8s %s\n", difference.kind, plain(path))
		}
	}
	verdict, sentence := result.VerdictClean, fmt.Sprintf("All %d files match the manifest.", saved.Files)
	if len(changed)+len(missing)+len(added) > 0 {
		verdict, sentence = result.VerdictFindings, fmt.Sprintf("The case does not match its manifest: %d changed, %d missing, %d added.", len(changed), len(missing), len(added))
	} else if !saved.Finished {
		verdict = result.VerdictInconclusive
	}
	if !saved.Finished {
		sentence += " The collection is unfinished: run its command again to resume it."
	}
	fmt.Fprintf(c.App.Writer, "%s\nManifest checksum: %s\n", sentence, saved.Checksum)
	return gate(verdict)
}
