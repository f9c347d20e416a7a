// Package phrasebook tells this program's own words from the names that it puts between them.
//
// A sentence of a result is made of string literals and of data. phrases.txt lists the literals,
// so whatever they do not cover came from the evidence. No sentence has to mark its names, none
// can forget to, and a saved result needs nothing but its text.
package phrasebook

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
)

//go:generate go test . -run TestPhrasesAreCurrent -update

// phrases has a line for each stretch of a literal between its verbs, in lower case and without
// the punctuation at its ends. A literal that is one word and nothing else is written =word.
//
//go:embed phrases.txt
var phrases string

// Owner says whose a part of a text is.
type Owner uint8

const (
	// Foreign text is not ours.
	Foreign Owner = iota
	// Shared is a word that we print on its own, and that something may also be named.
	Shared
	// Ours is a word in its place in one of our phrases.
	Ours
)

// Reading has the owner of each byte of a text.
type Reading []Owner

// Of returns the least that holds for all of text[start:end].
func (r Reading) Of(start, end int) Owner { return slices.Min(r[start:end]) }

type entry uint8

const (
	// inPhrase is a word of some phrase, and startsPhrase the first words of one.
	inPhrase entry = 1 << iota
	startsPhrase
	isPhrase
	isLoneWord
)

var book = sync.OnceValue(func() map[string]entry {
	entries := map[string]entry{}
	for line := range strings.Lines(phrases) {
		line = strings.TrimSpace(line)
		if lone, isLone := strings.CutPrefix(line, "="); isLone {
			entries[lone] |= isLoneWord | inPhrase
			continue
		}
		if strings.HasPrefix(line, "#") {
			continue
		}
		add(entries, line)
		// Code may put a word between two clauses, and another version may have had just one of them.
		for clause := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("(),;:", r) }) {
			if clause = strings.TrimSpace(clause); strings.Contains(clause, " ") {
				add(entries, clause)
			}
		}
	}
	return entries
})

func add(entries map[string]entry, phrase string) {
	for _, w := range wordsOf(phrase) {
		entries[phrase[w.start:w.end]] |= inPhrase
		entries[phrase[:w.end]] |= startsPhrase
	}
	entries[phrase] |= isPhrase
}

// Has reports whether text is, in any letter case, one of our words or phrases.
func Has(text string) bool { return book()[lower(text)]&(isPhrase|inPhrase) != 0 }

type word struct {
	start, end int
	// isCovered is true within a phrase of several words.
	isCovered bool
}

// Read finds our phrases in text.
func Read(text string) Reading {
	text = lower(text)
	words := wordsOf(text)
	cover(text, words)
	reading := slices.Repeat(Reading{Ours}, len(text))
	if len(words) == 0 {
		clear(reading)
	}
	for i, w := range words {
		if !w.isCovered {
			owner := ownerOfLoneWord(text, words, i)
			for at := w.start; at < w.end; at++ {
				reading[at] = owner
			}
		}
	}
	return reading
}

func cover(text string, words []word) {
	entries := book()
	for first := range words {
		for last := first; last < len(words); last++ {
			stretch := text[words[first].start:words[last].end]
			found := entries[stretch]
			// A count puts its noun in the plural.
			if last > first && (found|entries[strings.TrimSuffix(stretch, "s")])&isPhrase != 0 {
				for i := first; i <= last; i++ {
					words[i].isCovered = true
				}
			}
			if found&startsPhrase == 0 {
				break
			}
		}
	}
}

// ownerOfLoneWord judges a word that no longer phrase covers, by the words on either side.
func ownerOfLoneWord(text string, words []word, i int) Owner {
	entries, w := book(), words[i]
	own, singular := entries[text[w.start:w.end]], entries[strings.TrimSuffix(text[w.start:w.end], "s")]
	var followsNumber, leadsToName, isAmongOurWords bool
	for _, j := range []int{i - 1, i + 1} {
		if j < 0 || j == len(words) {
			continue
		}
		if words[j].isCovered || text[words[min(i, j)].end:words[max(i, j)].start] != " " {
			continue
		}
		neighbour := text[words[j].start:words[j].end]
		followsNumber = followsNumber || (j < i && strings.Trim(neighbour, "0123456789") == "")
		leadsToName = leadsToName || entries[neighbour]&isPhrase == 0
		isAmongOurWords = isAmongOurWords || entries[neighbour]&(inPhrase|isPhrase) == inPhrase
	}
	switch {
	case followsNumber && (own|singular)&(isPhrase|isLoneWord) != 0, own&isPhrase != 0 && leadsToName:
		return Ours
	case own&(isPhrase|isLoneWord) != 0:
		return Shared
	case own&inPhrase != 0 && isAmongOurWords:
		// Names stand alone. Several of our words in a row are a sentence that another version wrote.
		return Shared
	}
	return Foreign
}

// wordsOf finds the runs of letters, digits and underscores, which hyphens may join.
func wordsOf(text string) []word {
	var words []word
	isOpen := false
	for i, r := range text {
		switch {
		case r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r):
			if !isOpen {
				words, isOpen = append(words, word{start: i}), true
			}
			words[len(words)-1].end = i + len(string(r))
		case r != '-':
			isOpen = false
		}
	}
	return words
}

// lower changes only ASCII letters, so that every byte keeps its place.
func lower(text string) string {
	lowered := []byte(text)
	for i, b := range lowered {
		if 'A' <= b && b <= 'Z' {
			lowered[i] += 'a' - 'A'
		}
	}
	return string(lowered)
}
