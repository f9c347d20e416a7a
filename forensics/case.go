package forensics

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/azforensics/azforensics/forensics/internal/casefile"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/result"
)

func loadWithCases(ctx context.Context, paths []string, options evidence.Options) (*evidence.Set, error) {
	return casefile.Load(ctx, paths, options)
}

// Case describes a folder that package azure collected. [Load] reads one as evidence.
type Case struct {
	// Scope is the question that it was collected to answer, and Notes say how that was read.
	Scope result.Scope
	Notes []string
	// Started is the moment that the log was read up to.
	Started  time.Time
	Finished bool
	// Checksum is the manifest's. Noted elsewhere, it shows later that the manifest is the same.
	Checksum string
	// Files counts those that the manifest names.
	Files int
	// Gaps are what the collection could not get.
	Gaps []result.Gap

	manifest *casefile.Manifest
	dir      string
}

// OpenCase reads the manifest of the case in dir.
func OpenCase(dir string) (*Case, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	if !casefile.IsCase(os.DirFS(dir)) {
		return nil, fmt.Errorf("%s is not a case: it has no %s of one\nhint: azforensics collect --case DIR makes a case", dir, casefile.ManifestName)
	}
	manifest, err := casefile.ReadManifest(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("case %s: %w", dir, err)
	}
	return &Case{
		Scope: manifest.Question.Scope, Notes: manifest.Question.Notes, Started: manifest.Started, Finished: manifest.Finished != nil,
		Checksum: manifest.Checksum, Files: len(manifest.Files()), Gaps: manifest.Gaps(dir), manifest: manifest, dir: dir,
	}, nil
}

// Verify hashes the case's files, and returns the paths within it that differ from the manifest.
func (c *Case) Verify(ctx context.Context) (changed, missing, added []string, err error) {
	found, err := casefile.Compare(ctx, os.DirFS(c.dir), c.manifest)
	return found.Changed, found.Missing, found.Added, err
}
