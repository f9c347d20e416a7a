package casefile

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/result"
)

// fileSystem is the one given, or with none the operating system's.
type fileSystem struct{ given fs.FS }

func (f fileSystem) folder(root string) fs.FS {
	if f.given != nil {
		if folder, err := fs.Sub(f.given, root); err == nil {
			return folder
		}
		return f.given
	}
	return os.DirFS(root)
}

func (f fileSystem) join(parts ...string) string {
	if f.given != nil {
		return path.Join(parts...)
	}
	return filepath.Join(parts...)
}

// separated holds paths that are cases apart from those with no case in them.
type separated struct {
	files         fileSystem
	cases, others []string
	skipped       []result.Skipped
}

// separate also finds cases inside folders, which would otherwise be read unverified.
func separate(ctx context.Context, paths []string, given fs.FS) (separated, error) {
	found := separated{files: fileSystem{given}}
	for _, root := range paths {
		if root == "-" || !holdsCase(found.files.folder(root)) {
			found.others = append(found.others, root)
		} else if err := found.descend(ctx, found.files.join(root)); err != nil {
			return found, err
		}
	}
	slices.Sort(found.cases)
	found.cases = slices.Compact(found.cases)
	return found, nil
}

func holdsCase(folder fs.FS) (holds bool) {
	// What cannot be listed is left for the loader to report.
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Name() == ManifestName || entry.Name() == repliesFolder:
			if parent, err := fs.Sub(folder, path.Dir(name)); err == nil && IsCase(parent) {
				holds = true
				return fs.SkipAll
			}
		}
		return nil
	})
	return holds
}

func (s *separated) descend(ctx context.Context, root string) error {
	folder := s.files.folder(root)
	if IsCase(folder) {
		s.cases = append(s.cases, root)
		return nil
	}
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := s.files.join(root, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() && holdsCase(s.files.folder(name)):
			if err := s.descend(ctx, name); err != nil {
				return err
			}
		default:
			// Naming a file that is no evidence is an error, where in its folder it is only skipped.
			if _, err := evidence.Load(ctx, []string{name}, evidence.Options{FS: s.files.given}); err != nil {
				s.skipped = append(s.skipped, result.Skipped{Path: name, Reason: err.Error()})
			} else {
				s.others = append(s.others, name)
			}
		}
	}
	return ctx.Err()
}
