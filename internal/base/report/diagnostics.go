package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Diagnostics writes each diagnostic with its source line under a caret.
func Diagnostics(w io.Writer, list []source.Diagnostic) {
	for _, d := range list {
		fmt.Fprintln(w, Plain(d.String()))
		if strings.TrimSpace(d.Excerpt) != "" {
			show := func(s string) string { return Plain(strings.ReplaceAll(s, "\t", "    ")) }
			number := strconv.Itoa(d.Line)
			fmt.Fprintf(w, "  %s | %s\n", number, show(d.Excerpt))
			fmt.Fprintf(w, "  %*s | %*s^\n", len(number), "", Width(show(d.Excerpt[:d.Caret])), "")
		}
		if d.Help != "" {
			fmt.Fprintf(w, "  help: %s\n", Plain(d.Help))
		}
	}
}

// Count writes a number with its noun: "1 table", "1,204 tables".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Number writes an integer with commas between thousands.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Bytes writes a size to three figures or so: "512 B", "1.5 GB".
func Bytes(n int64) string {
	size, unit := float64(n), 0
	for ; size >= 1000 && unit < 6; unit++ {
		size /= 1000
	}
	if unit == 0 {
		return fmt.Sprintf("%d B", n)
	}
	return fmt.Sprintf("%.1f %cB", size, " kMGTPE"[unit])
}
