// Package forensics explains Azure deletions from saved evidence.
//
// Start with [Load], and hand what it returns to an analysis. An analysis does no
// I/O and reads no clock, and gives the same answer for the same evidence in any order.
package forensics

import (
	"context"
	"io"
	"io/fs"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
)

// Evidence is a set of files that have been read. It is safe to share between analyses.
type Evidence struct{ set *evidence.Set }

// LoadOptions say where evidence comes from. The zero value reads the operating system's files.
type LoadOptions struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// FS, if set, is where paths are looked up.
	FS fs.FS
}

// Load reads files and folders, telling each file's kind from its content.
// A named file that is not evidence is an error; one inside a folder is listed as skipped.
func Load(ctx context.Context, paths []string, options LoadOptions) (*Evidence, error) {
	set, err := loadWithCases(ctx, paths, evidence.Options{Stdin: options.Stdin, FS: options.FS})
	if err != nil {
		return nil, err
	}
	return &Evidence{set}, nil
}
