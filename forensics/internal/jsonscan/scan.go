// Package jsonscan streams the records of JSON exports of any size and layout:
// arrays, lines, wrapped lists and several of them in one file. It holds one
// record at a time, decodes nothing, and finds its feet again after damage.
package jsonscan

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Member is a member of an object, or with no name a cell of a row. Value is JSON text.
type Member struct{ Name, Value string }

// Handler is told what a scan finds. The strings that it is given lie in the
// scanner's buffer: it must clone those that it keeps. An error ends the scan.
type Handler interface {
	// Object is given each object that wraps no list.
	Object(members []Member, line int) error
	// Row is given each array inside a list named rows.
	Row(cells []Member, line int) error
	// Envelope is given the members on either side of a wrapped list.
	Envelope(members []Member)
	// End is told when a document, a top-level array or wrapper, has closed.
	End(wrapped bool)
	// Damage is told of each place that cannot be read.
	Damage(cause error, line int) error
}

// listNames are the members under which Azure's services put their records.
var listNames = []string{"value", "records", "data", "tables", "rows"}

// What the scanner can be inside of.
const (
	inArray = iota
	inRows
	inWrapper
)

const bufferBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

type scanner struct {
	cursor
	source  io.Reader
	handler Handler
	buffer  []byte
	// ended is the error, io.EOF included, that the source stopped with.
	ended error
	// line is the number of the line that holds the byte at counted.
	line, counted int

	inside  []byte
	members []Member
	// damaged is set once the brackets seen no longer say where the scanner is.
	damaged bool
}

// Scan reads source to its end, and returns its error or the handler's.
func Scan(source io.Reader, handler Handler) error {
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	s := scanner{source: source, handler: handler, buffer: buffer[:], line: 1}
	for {
		b, ok := s.peek()
		start := s.at
		err := ErrCutShort
		if ok {
			err = s.step(b)
		}
		if err == nil {
			continue
		}
		if errors.Is(err, ErrCutShort) && s.ended == nil {
			if s.rewind(start); len(s.text)-start < MaxRecordBytes {
				s.fill()
				continue
			}
			err = ErrTooLarge
		}
		if !ok {
			return s.finish()
		}
		if err = s.recover(err, start); err != nil {
			return err
		}
	}
}

// fill drops what has been read and reads on. Unread text doubles at least, so that retries stay linear.
func (s *scanner) fill() {
	s.lineAt(s.at)
	rest := s.text[s.at:]
	if 2*len(rest) > len(s.buffer) {
		s.buffer = make([]byte, 2*len(rest))
	}
	kept := copy(s.buffer, rest)
	n := kept
	for n <= 2*kept && n < len(s.buffer) && s.ended == nil {
		var read int
		read, s.ended = s.source.Read(s.buffer[n:])
		n += read
	}
	s.cursor, s.counted = newCursor(unsafe.String(unsafe.SliceData(s.buffer), n)), 0
}

func (s *scanner) lineAt(at int) int {
	s.line += strings.Count(s.text[s.counted:at], "\n")
	s.counted = at
	return s.line
}

func (s *scanner) finish() error {
	if !errors.Is(s.ended, io.EOF) {
		return s.ended
	}
	if len(s.inside) > 0 {
		return s.handler.Damage(ErrCutShort, s.lineAt(s.at))
	}
	return nil
}

// recover reports damage and goes on from just after the start of what was damaged,
// since a record that never closes has whole ones inside it.
func (s *scanner) recover(cause error, start int) error {
	if !slices.Contains([]error{ErrCutShort, ErrSyntax, ErrTooDeep, ErrTooLarge}, cause) {
		return cause
	}
	s.inside, s.damaged = s.inside[:0], true
	if s.rewind(start); s.text[start] == '{' || s.text[start] == '[' {
		s.at++
	}
	s.at = s.find('{', s.at)
	return s.handler.Damage(cause, s.lineAt(start))
}

// step reads one thing, whose first byte is b. It has no effect unless it succeeds.
func (s *scanner) step(b byte) error {
	depth := len(s.inside)
	switch {
	case depth > 0 && s.inside[depth-1] == inWrapper:
		return s.object(false)
	case b == ',':
		s.at++
	case depth == 0:
		return s.outside(b)
	case b == '{':
		return s.object(true)
	case b == '[' && s.inside[depth-1] == inRows:
		return s.row()
	case b == '[':
		s.at++
		return s.enter(inArray)
	case b == ']':
		s.at++
		s.leave()
	default:
		return ErrSyntax
	}
	return nil
}

func (s *scanner) enter(kinds ...byte) error {
	if len(s.inside) >= MaxDepth {
		return ErrTooDeep
	}
	s.inside = append(s.inside, kinds...)
	return nil
}

func (s *scanner) leave() {
	last := len(s.inside) - 1
	if last == 0 {
		s.handler.End(s.inside[0] == inWrapper)
	}
	s.inside = s.inside[:last]
}

// outside tells a document from the warnings and prompts that a shell saved with it.
func (s *scanner) outside(b byte) error {
	start := s.at
	if b == '{' || b == '[' {
		s.at++
		next, ok := s.peek()
		switch s.at = start; {
		case !ok:
			return ErrCutShort
		case b == '{' && (next == '"' || next == '}'):
			return s.object(true)
		case b == '[' && (next == '{' || next == '[' || next == ']'):
			s.at++
			return s.enter(inArray)
		}
	}
	length := strings.IndexAny(s.text[start+1:], "\n{[")
	if length < 0 {
		if length = len(s.text) - start - 1; s.ended == nil {
			return ErrCutShort
		}
	}
	stray := s.text[start : start+1+length]
	// The remains of a record, a failed command, and text appended in another encoding all hide events.
	if !s.damaged && (strings.Contains(stray, `":`) || strings.HasPrefix(stray, "ERROR") || strings.Contains(stray, "\"\x00") ||
		strings.Contains(strings.ToLower(stray), "/subscriptions/") && strings.Contains(stray, `"`)) {
		s.damaged = true
		if err := s.handler.Damage(ErrSyntax, s.lineAt(start)); err != nil {
			return err
		}
	}
	s.at += len(stray)
	return nil
}

// object reads an object from its start, or the rest of a wrapper, up to its end or its next list.
func (s *scanner) object(fresh bool) error {
	start := s.at
	if fresh {
		s.at++
	}
	s.members = s.members[:0]
	for first := fresh; ; first = false {
		name, more, err := s.key(first)
		switch {
		case err != nil:
			return err
		case !more && fresh:
			return s.handler.Object(s.members, s.lineAt(start))
		case !more:
			s.handler.Envelope(s.members)
			s.leave()
			return nil
		}
		if b, _ := s.peek(); b == '[' && slices.Contains(listNames, strings.ToLower(name)) {
			return s.enterList(name, fresh)
		}
		value, err := s.value()
		if err != nil {
			return err
		}
		s.members = append(s.members, Member{name, value})
	}
}

func (s *scanner) enterList(name string, fresh bool) error {
	s.at++
	s.handler.Envelope(s.members)
	kind := byte(inArray)
	if strings.EqualFold(name, "rows") {
		kind = inRows
	}
	if fresh {
		return s.enter(inWrapper, kind)
	}
	return s.enter(kind)
}

func (s *scanner) row() error {
	start := s.at
	s.at++
	s.members = s.members[:0]
	for first := true; ; first = false {
		more, err := s.separator(first, ']')
		if err != nil {
			return err
		}
		if !more {
			return s.handler.Row(s.members, s.lineAt(start))
		}
		value, err := s.value()
		if err != nil {
			return err
		}
		s.members = append(s.members, Member{Value: value})
	}
}
