package datasets

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// A bar shows how far a download has got: redrawn in place on a terminal, and otherwise as a line now and then.
type bar struct {
	out  io.Writer
	name string
	// total is negative if the server did not give it.
	total int64
	// columns is zero where out is not a terminal.
	columns int
	due     time.Time
	drawn   int
}

const redrawEvery, lineEvery = 100 * time.Millisecond, 5 * time.Second

func newBar(out io.Writer, name string, total int64) *bar {
	b := &bar{out: out, name: name, total: total, due: time.Now().Add(lineEvery)}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		b.due = time.Now()
		b.columns, _, _ = term.GetSize(int(file.Fd()))
		if b.columns <= 0 {
			b.columns = 80
		}
	}
	return b
}

func (b *bar) show(done int64) {
	if time.Now().Before(b.due) {
		return
	}
	text := Size(done)
	if b.total > 0 {
		text += " of " + Size(b.total)
	}
	if b.columns == 0 {
		b.due = time.Now().Add(lineEvery)
		fmt.Fprintf(b.out, "  %s: %s\n", b.name, text)
		return
	}
	if b.total > 0 {
		const width = 20
		filled := int(min(done, b.total) * width / b.total)
		text = fmt.Sprintf("[%-*s] %s", width, strings.Repeat("=", filled), text)
	}
	// A line that wraps cannot be redrawn.
	line := fmt.Sprintf("%-*.*s", b.drawn, b.columns-1, "  "+text+"  "+b.name)
	b.due, b.drawn = time.Now().Add(redrawEvery), len(line)
	fmt.Fprint(b.out, "\r", line)
}

func (b *bar) clear() {
	if b.drawn > 0 {
		fmt.Fprint(b.out, "\r", strings.Repeat(" ", b.drawn), "\r")
	}
}

// Size words a number of bytes.
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	amount, units := float64(bytes)/1024, "KMGTPE"
	for amount >= 1024 {
		amount, units = amount/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", amount, units[0])
}

// Count words a number of things.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
