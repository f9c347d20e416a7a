package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// quietFolders hold thousands of files and no evidence.
var quietFolders = []string{".git", ".terraform", "__MACOSX"}

// finder lists the files that paths name, each once.
type finder struct {
	*loader
	// found is indexed by what stays the same however a file is reached.
	found map[string]*input
}

// find returns the inputs in the order of their paths.
func (l *loader) find(paths []string) ([]*input, error) {
	f := finder{l, map[string]*input{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if err := f.addNamed(name); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(f.found), byPath), nil
}

func byPath(a, b *input) int { return cmp.Compare(a.path, b.path) }

func (f *finder) addNamed(name string) error {
	if name == "-" {
		if f.options.Stdin == nil {
			return errors.New("-: there is no standard input to read")
		}
		f.addPipe(name, f.options.Stdin)
		return nil
	}
	if f.options.FS != nil {
		name = path.Clean(name)
	}
	info, err := f.stat(name)
	switch {
	case err != nil:
		return describe(name, err)
	case info.IsDir():
		return f.addFolder(name)
	case info.Mode().IsRegular():
		f.addFile(name, f.identity(name), info.Size(), true)
		return nil
	}
	// A shell's <(command), or a named pipe.
	file, err := f.open(name)
	if err != nil {
		return describe(name, err)
	}
	f.closers = append(f.closers, file)
	f.addPipe(name, file)
	return nil
}

// addPipe reads source on a goroutine of its own, so that waiting for it can be interrupted.
func (f *finder) addPipe(name string, source io.Reader) {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	context.AfterFunc(f.ctx, func() { writer.CloseWithError(f.ctx.Err()) })
	f.found[name] = &input{path: name, named: true, pipe: &pipe{source: reader}}
}

func (f *finder) addFolder(folder string) error {
	files, join := os.DirFS(folder), filepath.Join
	if f.options.FS != nil {
		var err error
		if files, err = fs.Sub(f.options.FS, folder); err != nil {
			return describe(folder, err)
		}
		join = path.Join
	}
	identity := f.identity(folder)
	return fs.WalkDir(files, ".", func(inner string, entry fs.DirEntry, err error) error {
		name := join(folder, inner)
		var info fs.FileInfo
		switch {
		case err != nil:
			return f.settle(&input{path: name, named: inner == "."}, describe(name, err))
		case entry.IsDir() && slices.Contains(quietFolders, entry.Name()) && inner != ".":
			return fs.SkipDir
		case entry.IsDir():
			return f.ctx.Err()
		}
		switch info, err = f.stat(name); {
		case err != nil:
			return f.settle(&input{path: name}, describe(name, err))
		case info.IsDir():
			f.skip(name, "a link to a folder, which is read only when it is named")
		case !info.Mode().IsRegular():
			f.skip(name, "not a regular file")
		case entry.Type().IsRegular():
			f.addFile(name, join(identity, inner), info.Size(), false)
		default:
			f.addFile(name, f.identity(name), info.Size(), false)
		}
		return nil
	})
}

func (f *finder) addFile(name, identity string, size int64, named bool) {
	if known := f.found[identity]; known != nil {
		known.named = known.named || named
		return
	}
	f.found[identity] = &input{path: name, named: named, size: size, openFile: func() (io.ReadCloser, error) { return f.open(name) }}
}

func (f *finder) stat(name string) (fs.FileInfo, error) {
	if f.options.FS != nil {
		return fs.Stat(f.options.FS, name)
	}
	return os.Stat(name)
}

func (f *finder) open(name string) (fs.File, error) {
	if f.options.FS != nil {
		return f.options.FS.Open(name)
	}
	return os.Open(name)
}

// identity returns a file's absolute path without links, or failing that its name.
func (f *finder) identity(name string) string {
	if f.options.FS != nil {
		return name
	}
	if absolute, err := filepath.Abs(name); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return name
}

// describe names the file once, without the system call.
func describe(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
