package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
)

// plural is like "1 row" and "2 rows".
func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// size is like "1.2 MB".
func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// bar is drawn in eighths of a cell.
func bar(part, whole int64, width int) string {
	if part <= 0 {
		return ""
	}
	eighths := max(int(math.Round(float64(part)/float64(whole)*float64(8*width))), 1)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

// cut keeps escaping in mind, since that lengthens text.
func cut(text string, width int) string { return runewidth.Truncate(escape(text), width, "…") }
