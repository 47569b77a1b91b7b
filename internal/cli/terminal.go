package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/inlay/inlay/internal/formats"
)

// newOutput buffers a stream and keeps its first error for Flush, so that printing needs no checks.
func newOutput(w io.Writer) *bufio.Writer { return bufio.NewWriterSize(w, 32<<10) }

// escape makes text safe on a terminal: control characters, and those that reorder text, are spelled out.
func escape(text string) string {
	unsafe := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unsafe(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// escapeLines is escape for a message of several lines.
func escapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escape(line)
	}
	return strings.Join(lines, "\n")
}

// shown escapes a name for a terminal, and leaves it exact for a script.
func (a *app) shown(text string) string {
	if isTerminal(a.stdout) {
		return escape(text)
	}
	return text
}

// rowStream is standard output for rows in any format. On a terminal it refuses a binary one.
func (a *app) rowStream() io.Writer {
	if isTerminal(a.stdout) {
		return &textOnly{Writer: a.results}
	}
	return a.results
}

// textOnly fails if its first bytes are those of a binary format, or compressed.
type textOnly struct {
	io.Writer
	begun bool
}

func (w *textOnly) Write(data []byte) (int, error) {
	if !w.begun && formats.IsBinary(data) {
		return 0, errors.New("the output is not text, and would garble the terminal; redirect it, or name a file")
	}
	w.begun = w.begun || len(data) > 0
	return w.Writer.Write(data)
}

// The styles of text, as parameters of the SGR escape sequence.
const (
	styleBold = "1"
	styleDim  = "2"
)

// styled colours text if standard output is a terminal that wants colour.
func (a *app) styled(style, text string) string {
	if style == "" || !isTerminal(a.stdout) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// width is the number of columns of the terminal, or 0 if standard output is not one.
func (a *app) width() int {
	if f, ok := a.stdout.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// table prints escaped cells in aligned columns, under a header if there is one.
// align has an r at the index of each column that is set to the right.
func (a *app) table(w io.Writer, header []string, align string, rows [][]string) {
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(escape(cell)))
		}
	}
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = pad(escape(cell), widths[i], i < len(align) && align[i] == 'r')
		}
		line := strings.TrimRight(strings.Join(cells, "  "), " ")
		if n == 0 && header != nil {
			line = a.styled(styleBold, line)
		}
		fmt.Fprintln(w, line)
	}
}

func pad(text string, width int, right bool) string {
	if right {
		return runewidth.FillLeft(text, width)
	}
	return runewidth.FillRight(text, width)
}
