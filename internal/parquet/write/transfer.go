package write

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// route is how a column's stored chunk becomes new ones. The earlier is the cheaper.
type route uint8

const (
	supplied route = iota // by the caller
	copied
	verified // copied, once its checksums have been checked
	rebuilt  // page by page
	encoded
)

// job makes one column's chunk for each span of a deal.
type job struct {
	settings
	deal   *deal
	index  int // of the leaf
	route  route
	source parquet.Chunk // unset for a constant
	memory int64         // that it needs, about

	tasks []task
	// results gives the chunks once the tasks have run.
	results func() []*chunk
	spools  []*spool // that the chunks refer to
}

// waveBytes for each thread keep the threads busy, and the pages in the cache until they are written.
const waveBytes = 3 << 20

// A job of up to cachedBytes is completed by the thread that planned it, while its source is in
// that core's cache, if the wave has enough jobs for the other threads.
const cachedBytes = 3 << 19

// transfer gives each span a row group, chunk by chunk. Columns go in waves that fit in memory:
// first each is planned, then all their pages are made, and they are written during the next wave.
func (d *deal) transfer() error {
	jobs, fits := d.jobs()
	for _, w := range d.writers {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if !fits {
		return d.decode()
	}
	defer d.release(jobs)
	first, total, reported := d.writers[0], d.all().StoredSize(), int64(0)
	most := min(first.options.RowGroupBytes/3, waveBytes*int64(work.Threads(first.ctx)))
	for done := 0; done < len(jobs); {
		n, memory := 1, jobs[done].memory
		for ; done+n < len(jobs) && memory+jobs[done+n].memory <= most; n++ {
			memory += jobs[done+n].memory
		}
		if err := d.wave(first.ctx, jobs[done:done+n]); err != nil {
			return err
		}
		done += n
		progress := total * int64(done) / int64(len(jobs))
		work.Progress(first.ctx, progress-reported, 0)
		reported = progress
	}
	for i, w := range d.writers {
		w.rows += d.spans[i].Rows()
		if err := w.endGroup(d.spans[i].Rows(), sortOrder(d.spans[i])); err != nil {
			return err
		}
	}
	return nil
}

func (d *deal) release(jobs []job) {
	for i := range jobs {
		for _, s := range jobs[i].spools {
			s.close()
		}
	}
}

// jobs chooses each column's route. It reports whether all of them fit in memory.
func (d *deal) jobs() (jobs []job, fits bool) {
	w, s := d.writers[0], d.all()
	jobs, fits = make([]job, len(w.settings)), true
	for i := range jobs {
		j := &jobs[i]
		*j = job{settings: w.settings[i], deal: d, index: i, route: encoded}
		var stored bool
		if j.source, stored = s.Source(i); d.supplied[i] != nil {
			j.route = supplied
		} else if stored {
			j.choose(s, w.options.PageBytes > 0 || w.options.PageVersion > 0)
		}
		if j.route == rebuilt && j.memory > 2*w.options.RowGroupBytes {
			j.route, fits = encoded, d.supplied != nil
		}
	}
	return jobs, fits
}

func (j *job) choose(s parquet.Span, repage bool) {
	m := &j.source.Meta.MetaData
	stored, whole := codec.Codec(m.Codec), len(j.deal.spans) == 1 && s.Whole()
	unchanged := (s.Map == nil || s.Map.Unchanged(j.index)) && j.source.Portable() && !j.source.MiscountsNulls() && !repage && j.encoding == Auto
	if !j.codecNamed && (s.Map == nil || s.Map.SameValues(j.index)) {
		j.Compression = Compression{Codec: stored.Writable()}
	}
	j.bloom = j.bloomNamed || hasBloom(j.source) && j.canBloom()
	switch {
	case !unchanged, j.bloom && (!whole || !hasBloom(j.source)), j.codecNamed && lacksBounds(j.source):
		j.route = encoded
	case whole && (!j.codecNamed || j.keepsPages()):
		// A remote chunk may never pass through this machine. Its checksums go with it.
		if j.route = copied; (j.deal.inMemory || !storage.IsURL(j.source.File.Name)) && j.source.HasChecksums() {
			j.route, j.memory = verified, m.TotalCompressedSize/2
		}
		return
	default:
		j.route = rebuilt
	}
	size := max(m.TotalCompressedSize, m.TotalUncompressedSize/4)
	if j.Codec == codec.Uncompressed {
		size = m.TotalUncompressedSize
	}
	j.memory = max(int64(float64(size)*float64(s.Rows())/float64(j.source.Rows())), 0)
}

// lacksBounds reports whether a chunk has values with an order, and no bounds to trust.
func lacksBounds(c parquet.Chunk) bool {
	s := c.Stats()
	return parquet.HasOrder(c.Leaf.Type) && s.MinValue == nil && s.NullCount.Value < c.Meta.MetaData.NumValues
}

// keepsPages reports whether the source's pages are compressed as the new ones will be.
func (j *job) keepsPages() bool {
	return j.Compression == Compression{Codec: codec.Codec(j.source.Meta.MetaData.Codec)}
}

func (d *deal) wave(ctx context.Context, jobs []job) error {
	var memory, busy int
	var ranges []storage.Range
	for i := range jobs {
		if memory += int(jobs[i].memory); jobs[i].route >= rebuilt {
			busy++
		}
		ranges = jobs[i].appendReads(ranges)
	}
	d.spans[0].File.Source.Prefetch(ranges)
	inner := ctx
	if busy > 1 {
		inner = work.Serial(ctx)
	}
	err := work.Each(contextFor(ctx, memory), len(jobs), func(_, i int) error {
		j := &jobs[i]
		if err := j.plan(inner); err != nil || busy < 2*work.Threads(ctx) || j.memory > cachedBytes {
			return err
		}
		return j.complete(inner)
	})
	if err != nil {
		return err
	}
	var tasks []task
	for i := range jobs {
		tasks = append(tasks, jobs[i].tasks...)
	}
	if err := runTasks(ctx, tasks); err != nil {
		return err
	}
	for i := range jobs {
		j := &jobs[i]
		for span, c := range j.results() {
			d.writers[span].place(j.index, c)
		}
		j.tasks, j.results = nil, nil
	}
	for _, w := range d.writers {
		if err := w.layout.start(); err != nil {
			return err
		}
	}
	return nil
}

// appendReads lists what the job is sure to read most of.
func (j *job) appendReads(ranges []storage.Range) []storage.Range {
	c := j.source
	if c.File == nil || j.route == supplied {
		return ranges
	}
	reads := []storage.Range{c.OffsetIndexExtent(), c.ColumnIndexExtent()}
	if j.route == rebuilt && 4*j.deal.all().Rows() >= c.Rows() && !c.File.ShortChunkSizes() {
		if pages, err := c.Extent(); err == nil { // If not, reading them fails in the same way.
			reads = append(reads, pages)
		}
	}
	for _, r := range reads {
		if r.Length > 0 {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// plan sets the job's tasks and results.
func (j *job) plan(ctx context.Context) error {
	switch j.route {
	case supplied:
		j.done(j.deal.supplied[j.index])
		return nil
	case verified:
		if err := j.source.VerifyChecksums(); err != nil {
			return err
		}
		fallthrough
	case copied:
		c, err := copyChunk(j.source)
		j.done(c)
		return err
	case rebuilt:
		if err := j.rebuild(ctx); err != errIrregular {
			return err
		}
	}
	return j.encode(ctx, column.Dictionary{})
}

// complete runs a planned job's tasks, and gives back the memory of its source.
func (j *job) complete(ctx context.Context) error {
	err := runTasks(ctx, j.tasks)
	if j.tasks = nil; err == nil {
		j.done(j.results()...)
	}
	return err
}

func (j *job) done(chunks ...*chunk) { j.results = func() []*chunk { return chunks } }
