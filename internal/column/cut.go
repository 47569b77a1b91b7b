package column

// Cutter cuts batches into parts that stay near a size when they are spelled out row by row.
// A small batch can stand for far more, since it holds a long name or dictionary entry once.
type Cutter struct {
	target  int
	perCell []int
	longest []DictionaryCache[longestEntry]
}

type longestEntry struct{ among, size int }

// NewCutter returns a Cutter that aims for parts of target bytes at most.
func NewCutter(s *Schema, target int) *Cutter {
	c := &Cutter{target: target, longest: make([]DictionaryCache[longestEntry], len(s.Leaves))}
	for _, leaf := range s.Leaves {
		size := 8 + leaf.Type.Width()
		for f := leaf; f != nil && f.First == leaf.First; f = f.Parent {
			size += len(f.Name)
		}
		c.perCell = append(c.perCell, size)
	}
	return c
}

// Cut takes over b and gives its parts, none empty, to do, which then owns them.
func (c *Cutter) Cut(b *Batch, do func(*Batch) error) error {
	size := c.spelledSize(b)
	if b.Rows == 1 || b.Rows > 0 && size <= c.target {
		return do(b)
	}
	defer b.Release()
	step, at := max(b.Rows/(size/(c.target*3/4)+1), 1), make([]Position, len(b.Columns))
	for left := b.Rows; left > 0; {
		rows := step
		if left < step+step/8 {
			rows = left
		}
		// The long rows may all lie in one part.
		if err := c.Cut(b.View(b.Schema, rows, b.Next(at, rows)), do); err != nil {
			return err
		}
		left -= rows
	}
	return nil
}

func (c *Cutter) spelledSize(b *Batch) (size int) {
	for i := range b.Columns {
		v := &b.Columns[i]
		size += v.Len * c.perCell[i]
		switch {
		case b.Schema.Leaves[i].Type.Width() > 0:
		case v.Coded():
			size += c.codedSize(i, v)
		default:
			size += v.Values.Size()
		}
	}
	return size
}

func (c *Cutter) codedSize(leaf int, v *Vector) int {
	longest, known := c.longest[leaf].Get(v.Dict.ID)
	if !known {
		*longest = longestEntry{}
	}
	for ; longest.among < v.Dict.Len(); longest.among++ {
		longest.size = max(longest.size, len(v.Dict.At(longest.among)))
	}
	if longest.size <= 128 {
		return longest.size * len(v.Index)
	}
	return v.Dict.SizeOf(v.Index)
}
