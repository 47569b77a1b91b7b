package cli

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// progress is a bar that appears once work has taken a second. A nil one does nothing.
type progress struct {
	done, total atomic.Int64
	stopping    chan struct{}
	stopped     chan struct{}
	stopOnce    sync.Once

	mu      sync.Mutex
	display *mpb.Progress // nil while no bar is shown
}

func startProgress(terminal io.Writer) *progress {
	p := &progress{stopping: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(p.stopped)
		for p.wait(time.Second) {
			if p.done.Load() > 0 {
				p.show(terminal)
			}
		}
	}()
	return p
}

func (p *progress) wait(d time.Duration) (running bool) {
	select {
	case <-time.After(d):
		return true
	case <-p.stopping:
		return false
	}
}

func (p *progress) show(terminal io.Writer) {
	display := mpb.New(mpb.WithOutput(terminal), mpb.WithWidth(40))
	bar := display.AddBar(0,
		mpb.PrependDecorators(decor.Percentage(decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.Counters(decor.SizeB1000(0), "% .0f of % .0f")))
	p.setDisplay(display)
	for running := true; running; running = p.wait(100 * time.Millisecond) {
		done := p.done.Load()
		bar.SetTotal(max(p.total.Load(), done+1), false)
		bar.SetCurrent(done)
	}
	p.setDisplay(nil)
	bar.Abort(true)
	display.Wait()
}

func (p *progress) setDisplay(display *mpb.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.display = display
}

func (p *progress) add(done, total int64) {
	p.done.Add(done)
	p.total.Add(total)
}

// print writes text above the bar, and reports false if none is shown.
func (p *progress) print(text string) bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.display == nil {
		return false
	}
	_, err := io.WriteString(p.display, text)
	return err == nil
}

// stop removes the bar for good.
func (p *progress) stop() {
	if p != nil {
		p.stopOnce.Do(func() { close(p.stopping) })
		<-p.stopped
	}
}
