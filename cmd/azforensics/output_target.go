package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v2"

	"github.com/azforensics/azforensics/forensics/result"
)

// checkTarget refuses an output file that cannot be written, or that would harm
// evidence. r is nil before the evidence has been read.
func checkTarget(c *cli.Context, path string, r *result.Result) error {
	folder, err := filepath.Abs(filepath.Dir(path))
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if info, _ := os.Stat(folder); err != nil || info == nil || !info.IsDir() {
		return fmt.Errorf("--output %s: there is no folder %s", path, filepath.Dir(path))
	}
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if isCaseFolder(folder) {
			return fmt.Errorf("--output %s is inside the case %s, which holds only evidence\nhint: write the report beside the case", path, folder)
		}
	}
	target, _ := os.Stat(path)
	switch {
	case target == nil:
		return nil
	case target.IsDir():
		return fmt.Errorf("--output %s is a folder", path)
	case wasRead(c, target, r):
		return fmt.Errorf("--output %s is evidence, and will not be overwritten", path)
	}
	return nil
}

// isCaseFolder does not open the case, because a damaged one is evidence all the same.
func isCaseFolder(folder string) bool {
	manifest := filepath.Join(folder, "manifest.json")
	if info, err := os.Stat(manifest); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := os.ReadFile(manifest)
	return err == nil && gjson.GetBytes(text, "format").Str == "azforensics-case"
}

// wasRead compares files, not names, so that a link or another spelling is caught too.
func wasRead(c *cli.Context, target os.FileInfo, r *result.Result) bool {
	paths := c.Args().Slice()
	if r != nil {
		for _, source := range r.Sources {
			paths = append(paths, source.Path)
		}
		// A file too damaged to be a source is named by its gap.
		for _, gap := range r.Gaps {
			paths = append(paths, gap.File)
		}
	}
	for _, path := range paths {
		read, err := os.Stat(path)
		if stdin, isFile := c.App.Reader.(*os.File); isFile && path == "-" {
			read, err = stdin.Stat()
		}
		if err == nil && os.SameFile(target, read) {
			return true
		}
	}
	return false
}
