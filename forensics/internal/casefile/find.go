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
	gaps          []result.Gap
	options       evidence.Options
}

// separate also finds cases inside folders, which would otherwise be read unverified.
func separate(ctx context.Context, paths []string, options evidence.Options) (separated, error) {
	found := separated{files: fileSystem{options.FS}, options: options}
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
		case name != "." && (isTools(entry) || isArchiveYear(entry)):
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
	for _, entry := range entries {
		switch name := s.files.join(root, entry.Name()); {
		case err != nil || isTools(entry):
		case !entry.IsDir():
			err = s.sortOut(ctx, name, onlyEntry{folder, entry})
		case holdsCase(s.files.folder(name)):
			err = s.descend(ctx, name)
		default:
			s.others = append(s.others, name)
		}
	}
	return err
}

// isTools reports whether entry is a folder such as .git or .terraform.
func isTools(entry fs.DirEntry) bool { return entry.IsDir() && strings.HasPrefix(entry.Name(), ".") }

// isArchiveYear spares a second walk through the thousands of folders of a diagnostic-settings archive.
func isArchiveYear(entry fs.DirEntry) bool {
	return entry.IsDir() && strings.HasPrefix(entry.Name(), "y=20")
}

// sortOut tries a file that lies beside a case. To name one that is no evidence
// would be an error, where in its folder it is skipped or a gap.
func (s *separated) sortOut(ctx context.Context, name string, alone onlyEntry) error {
	options := s.options
	options.FS, options.Progress = alone, nil
	set, err := evidence.Load(ctx, []string{"."}, options)
	if err != nil {
		return err
	}
	if len(set.Sources) > 0 {
		s.others = append(s.others, name)
		return nil
	}
	for _, skipped := range set.Skipped {
		s.skipped = append(s.skipped, result.Skipped{Path: name, Reason: skipped.Reason})
	}
	for _, gap := range set.Gaps {
		gap.File = name
		s.gaps = append(s.gaps, gap)
	}
	return nil
}

// onlyEntry is a folder that lists just one of its files.
type onlyEntry struct {
	fs.FS
	entry fs.DirEntry
}

func (o onlyEntry) ReadDir(string) ([]fs.DirEntry, error) { return []fs.DirEntry{o.entry}, nil }
