package casefile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/azforensics/azforensics/forensics/internal/arm"
	"github.com/azforensics/azforensics/forensics/internal/casefile/redact"
	"github.com/azforensics/azforensics/forensics/internal/evidence"
	"github.com/azforensics/azforensics/forensics/resourceid"
)

// LocalFiles is the user's own evidence, ready to be saved.
type LocalFiles struct {
	// Groups are the resource groups that its Terraform files and records mention.
	Groups []resourceid.ID
	files  []localFile
}

type localFile struct {
	source, sha256 string
	// content is nil for a file that has no secrets to take out and can be read again.
	content []byte
	clean   *string
}

// ReadLocal reads the evidence among paths, so that a mistake shows before
// anything is collected. Cases among them are left out: they are evidence of their own.
func ReadLocal(ctx context.Context, paths []string, stdin io.Reader) (LocalFiles, error) {
	var local LocalFiles
	found, err := separate(ctx, paths, nil)
	if err != nil {
		return local, err
	}
	// A pipe can be read only once.
	var onDisk []string
	piped := fstest.MapFS{}
	for _, name := range found.others {
		var content []byte
		if info, statErr := os.Stat(name); name == "-" && stdin != nil {
			name = "stdin"
			content, err = io.ReadAll(stdin)
		} else if statErr == nil && !info.IsDir() && !info.Mode().IsRegular() {
			content, err = os.ReadFile(name)
		} else {
			onDisk = append(onDisk, name)
			continue
		}
		if err != nil {
			return local, err
		}
		piped[filepath.Base(name)] = &fstest.MapFile{Data: content}
	}
	if err := local.add(ctx, onDisk, nil); err != nil {
		return local, err
	}
	if err := local.add(ctx, slices.Sorted(maps.Keys(piped)), piped); err != nil {
		return local, err
	}
	var texts []*string
	for _, file := range local.files {
		if file.clean != nil {
			texts = append(texts, file.clean)
		}
	}
	redact.Secrets(texts)
	return local, nil
}

func (l *LocalFiles) add(ctx context.Context, paths []string, piped fstest.MapFS) error {
	if len(paths) == 0 {
		return nil
	}
	var options evidence.Options
	if piped != nil {
		options.FS = piped
	}
	set, err := evidence.Load(ctx, paths, options)
	if err != nil {
		return err
	}
	l.Groups = append(l.Groups, groupsIn(set)...)
	for _, source := range set.Sources {
		file := localFile{source: source.Path, sha256: source.SHA256}
		hasSecrets := strings.HasPrefix(source.Kind, "terraform-") || source.Kind == arm.KindTemplate || source.Kind == arm.KindParameters
		if piped != nil {
			file.content, err = piped.ReadFile(source.Path)
		} else if hasSecrets {
			file.content, err = os.ReadFile(source.Path)
		}
		if err == nil && hasSecrets {
			file.clean = new("")
			*file.clean, _, err = transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(file.content))
		}
		if err != nil {
			return fmt.Errorf("cannot copy %s into the case: %w", source.Path, err)
		}
		l.files = append(l.files, file)
	}
	return nil
}

func groupsIn(set *evidence.Set) []resourceid.ID {
	groups := map[string]resourceid.ID{}
	note := func(id resourceid.ID) { groups[id.Group().Key()] = id.Group() }
	for _, plan := range set.Terraform.Plans {
		for _, change := range slices.Concat(plan.Changes, plan.Drift) {
			note(change.Before.ID("id"))
		}
	}
	for _, state := range set.Terraform.States {
		for _, resource := range state.Resources {
			note(resource.Values.ID("id"))
		}
	}
	for _, apply := range set.Terraform.Applies {
		for _, step := range apply.Steps {
			note(resourceid.From(step.ID))
		}
	}
	for _, deployment := range set.ARM.Deployments {
		note(deployment.ID)
	}
	delete(groups, "")
	return slices.SortedFunc(maps.Values(groups), func(a, b resourceid.ID) int { return strings.Compare(a.Key(), b.Key()) })
}

// SaveLocal copies the files that the case does not hold yet.
func (w *Writer) SaveLocal(local LocalFiles, keepRaw bool) error {
	for _, file := range local.files {
		if slices.ContainsFunc(w.manifest.Local, func(saved Local) bool { return saved.SHA256 == file.sha256 }) {
			continue
		}
		saved := Local{Source: file.source, SHA256: file.sha256}
		name := portable(filepath.Base(file.source))
		var err error
		if file.clean == nil {
			saved.Copy, err = w.copyOriginal(path.Join(localFolder, name), file)
		} else if saved.Copy, err = w.create(path.Join(localFolder, name), File{}, strings.NewReader(*file.clean)); err == nil && keepRaw {
			saved.Raw = new(File)
			*saved.Raw, err = w.copyOriginal(path.Join(rawFolder, name), file)
		}
		if err != nil {
			return err
		}
		w.manifest.Local = append(w.manifest.Local, saved)
	}
	return w.Checkpoint()
}

func (w *Writer) copyOriginal(to string, file localFile) (File, error) {
	if file.content != nil {
		return w.create(to, File{}, bytes.NewReader(file.content))
	}
	original, err := os.Open(file.source)
	if err != nil {
		return File{}, err
	}
	defer original.Close()
	return w.create(to, File{}, original)
}
