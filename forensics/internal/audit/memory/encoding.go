package memory

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
)

const (
	formatName = "azforensics-audit-state"
	version    = 1
)

// envelope carries a checksum because a changed digit would silently hide deletions.
type envelope struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Checksum is the SHA-256 of Memory without white space.
	Checksum string          `json:"checksum"`
	Memory   json.RawMessage `json:"memory"`
}

// Encode returns the stored form, which is JSON.
func (m *Memory) Encode() ([]byte, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{formatName, version, checksum(body), body})
}

// Decode reads what Encode wrote.
func Decode(text []byte) (*Memory, error) {
	var stored envelope
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if stored.Format != formatName {
		return nil, errors.New("it is damaged, or is not an audit's state")
	}
	if stored.Version != version {
		return nil, fmt.Errorf("it has version %d and this program reads version %d, so it needs the azforensics that wrote it", stored.Version, version)
	}
	var body bytes.Buffer
	if err := json.Compact(&body, stored.Memory); err != nil || checksum(body.Bytes()) != stored.Checksum {
		return nil, errors.New("it is damaged: it does not match its checksum")
	}
	m := new(Memory)
	if err := json.Unmarshal(stored.Memory, m); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for id, s := range m.Subscriptions {
		if s == nil {
			return nil, fmt.Errorf("it is damaged: subscription %q is empty", id)
		}
	}
	return m, nil
}

func checksum(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}
