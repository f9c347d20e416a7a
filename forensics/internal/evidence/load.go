package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Options say where evidence comes from.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// FS replaces the operating system's files, as for the embedded example.
	FS fs.FS
}

// Load reads files and folders.
func Load(_ context.Context, paths []string, _ Options) (*Set, error) {
	set := new(Set)
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return set.read(path)
		})
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (s *Set) read(path string) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	source, gaps, err := s.Terraform.Read(path, string(text))
	if err == nil && source.Kind == "" {
		source, gaps, err = s.ARM.Read(path, string(text))
	}
	if source.Kind != "" {
		sum := sha256.Sum256(raw)
		source.SHA256 = hex.EncodeToString(sum[:])
		s.Sources, s.Gaps = append(s.Sources, source), append(s.Gaps, gaps...)
	}
	return err
}
