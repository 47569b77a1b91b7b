package scan

import (
	"context"
	"sync"

	"github.com/inlay/inlay/internal/storage"
)

// parkedFile holds a descriptor only while it is being read, so that a table of
// thousands of text files needs few.
type parkedFile struct {
	ctx  context.Context
	info storage.Info
	mu   sync.Mutex
	file storage.File // nil while parked
}

func (p *parkedFile) open() (storage.File, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		return p.file, nil
	}
	file, err := storage.OpenInfo(p.ctx, p.info)
	if err != nil {
		return nil, err
	}
	// A log that has grown is read up to the size that it had; any other change is an error.
	if now := file.Info(); !now.Same(p.info) && now.Size <= p.info.Size {
		file.Close()
		return nil, &storage.Error{Action: "read", Path: p.info.Path, Err: storage.ErrChanged}
	}
	p.file = file
	return file, nil
}

// park closes the descriptor until the next read. No read may be under way.
func (p *parkedFile) park() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		p.file.Close()
		p.file = nil
	}
}

func (p *parkedFile) ReadAt(data []byte, offset int64) (int, error) {
	file, err := p.open()
	if err != nil {
		return 0, err
	}
	return file.ReadAt(data, offset)
}

func (p *parkedFile) Prefetch(ranges []storage.Range) {
	if file, err := p.open(); err == nil {
		file.Prefetch(ranges)
	}
}

func (p *parkedFile) Info() storage.Info { return p.info }

func (p *parkedFile) Close() error {
	p.park()
	return nil
}
