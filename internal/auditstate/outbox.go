package auditstate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	outboxName = "outbox"
	// MostQueued bounds the outbox while a webhook stays down.
	MostQueued = 200
)

var messageName = regexp.MustCompile(`^\d{12}\.json$`)

func (s *Store) queued() []string {
	return slices.DeleteFunc(names(filepath.Join(s.dir, outboxName)), func(name string) bool { return !messageName.MatchString(name) })
}

// Queue keeps a message until it is delivered, and says how many of the oldest it dropped to make room.
func (s *Store) Queue(message []byte) (dropped int, err error) {
	waiting, last := s.queued(), 0
	if len(waiting) > 0 {
		last, _ = strconv.Atoi(waiting[len(waiting)-1][:12])
	}
	if err := write(filepath.Join(s.dir, outboxName, fmt.Sprintf("%012d.json", last+1)), message); err != nil {
		return 0, fmt.Errorf("cannot keep the webhook's message: %w", err)
	}
	for ; len(waiting)-dropped >= MostQueued; dropped++ {
		if err := os.Remove(filepath.Join(s.dir, outboxName, waiting[dropped])); err != nil {
			return dropped, err
		}
	}
	return dropped, nil
}

// Deliver sends the waiting messages, oldest first. It stops at one that fails, and keeps that and the rest.
func (s *Store) Deliver(send func(message []byte) error) error {
	waiting := s.queued()
	for i, name := range waiting {
		path := filepath.Join(s.dir, outboxName, name)
		message, err := os.ReadFile(path)
		if err == nil {
			err = send(message)
		}
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			return fmt.Errorf("%w\nhint: the next run sends it again; messages waiting in %s: %d", err, filepath.Dir(path), len(waiting)-i)
		}
	}
	return nil
}
