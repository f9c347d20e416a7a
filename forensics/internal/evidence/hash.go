package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"sync"
)

const (
	blockBytes = 256 << 10
	// blocksAhead lets either side run on while the other is held up.
	blocksAhead = 16
)

var blocks = sync.Pool{New: func() any { return new([blockBytes]byte) }}

// hasher is a reader that hashes what passes through it. Past the first block it does
// so on another core: hashing takes longer than scanning, so it sets the pace.
type hasher struct {
	ctx     context.Context
	source  io.Reader
	advance func(bytes int)
	digest  hash.Hash
	read    int64
	err     error
	queue   chan []byte
	done    chan struct{}
}

func newHasher(ctx context.Context, source io.Reader, advance func(bytes int)) *hasher {
	return &hasher{ctx: ctx, source: source, advance: advance, digest: sha256.New()}
}

// Read repeats its first error.
func (h *hasher) Read(p []byte) (n int, err error) {
	if h.err == nil {
		h.err = h.ctx.Err()
	}
	if h.err != nil {
		return 0, h.err
	}
	n, h.err = h.source.Read(p[:min(len(p), blockBytes)])
	h.advance(n)
	h.read += int64(n)
	if h.queue == nil && (h.read <= 4*blockBytes || n < blockBytes/4) {
		h.digest.Write(p[:n])
		return n, h.err
	}
	if h.queue == nil {
		h.queue, h.done = make(chan []byte, blocksAhead), make(chan struct{})
		go h.digestQueue()
	}
	block := blocks.Get().(*[blockBytes]byte)
	h.queue <- block[:copy(block[:], p[:n])]
	return n, h.err
}

func (h *hasher) digestQueue() {
	defer close(h.done)
	for block := range h.queue {
		h.digest.Write(block)
		blocks.Put((*[blockBytes]byte)(block[:blockBytes]))
	}
}

func (h *hasher) stop() {
	if h.queue != nil {
		close(h.queue)
		<-h.done
		h.queue = nil
	}
}

// sum reads what a reader left, as after damage, and returns the hash of all that the source gave.
func (h *hasher) sum() string {
	// A source that fails here has failed its reader too.
	_, _ = io.Copy(io.Discard, h)
	h.stop()
	return hex.EncodeToString(h.digest.Sum(nil))
}
