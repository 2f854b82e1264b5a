package explorer

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// anchor finds a span again after its file was edited. The span starts in the nth of some equal lines.
// It holds only checksums, since it stands in links.
type anchor struct {
	lineSum, spanSum uint32
	nth, equalLines  int
	column, length   int
}

const anchorFormat = "%x-%x-%d-%d-%d-%d"

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// linesWith lists the offsets of the lines that have a checksum.
func linesWith(text string, sum uint32) (starts []int) {
	for start := 0; start <= len(text); {
		line := lineFrom(text, start)
		if checksum(line) == sum {
			starts = append(starts, start)
		}
		start += len(line) + 1
	}
	return starts
}

func lineFrom(text string, start int) string {
	if length := strings.IndexAny(text[start:], "\r\n"); length >= 0 {
		return text[start : start+length]
	}
	return text[start:]
}

func anchorOf(text string, start, end int) string {
	lineStart := strings.LastIndexAny(text[:start], "\r\n") + 1
	a := anchor{lineSum: checksum(lineFrom(text, lineStart)), spanSum: checksum(text[start:end]), column: start - lineStart, length: end - start}
	for _, other := range linesWith(text, a.lineSum) {
		a.equalLines++
		if other < lineStart {
			a.nth++
		}
	}
	return fmt.Sprintf(anchorFormat, a.lineSum, a.spanSum, a.nth, a.equalLines, a.column, a.length)
}

// findAnchor gives the span as it is now. It finds none if its text has changed, or if lines equal to its own have come or gone.
func findAnchor(text, written string) (start, end int, found bool) {
	var a anchor
	_, err := fmt.Sscanf(written, anchorFormat, &a.lineSum, &a.spanSum, &a.nth, &a.equalLines, &a.column, &a.length)
	if err != nil || min(a.nth, a.column, a.length) < 0 || max(a.column, a.length) > len(text) {
		return 0, 0, false
	}
	lines := linesWith(text, a.lineSum)
	if len(lines) != a.equalLines || a.nth >= len(lines) {
		return 0, 0, false
	}
	start = lines[a.nth] + a.column
	end = start + a.length
	return start, end, end <= len(text) && checksum(text[start:end]) == a.spanSum
}
