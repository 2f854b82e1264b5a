package csvfile

import (
	"strings"
	"unicode"
)

// sampleSize is how many records decide the separator and the header.
const sampleSize = 60

// sampled is a record that is not blank.
type sampled struct {
	start     scanner
	fields    []Field
	beforeGap bool // a blank row follows
}

// locateHeader returns a scanner that has the file's separator and stands at its header.
func locateHeader(s scanner) scanner {
	separators := "\t;,|"
	if hint := strings.TrimPrefix(s.rest, "sep="); hint != s.rest && len(hint) > 1 && (hint[1] == '\r' || hint[1] == '\n') {
		separators, s.rest = hint[:1], hint[1:] // Excel's own way to name the separator
	}
	best, bestScore := s, 0
	for _, separator := range []byte(separators) {
		s.separator = separator
		records := sample(s)
		records = records[titleRows(records):]
		if score := agreement(records); score > bestScore {
			best, bestScore = records[0].start, score
		}
	}
	if bestScore > 0 {
		return best
	}
	// One column. Its header cannot be told from a title by width, only by wording and a gap.
	s.separator = ','
	if len(separators) == 1 {
		s.separator = separators[0]
	}
	records := sample(s)
	for i := 0; i+1 < len(records) && i < 3 && strings.Contains(records[i].fields[0].Text, " "); i++ {
		if records[i].beforeGap {
			return records[i+1].start
		}
	}
	return s
}

func sample(s scanner) []sampled {
	var records []sampled
	for s.rest != "" && len(records) < sampleSize {
		start := s
		row, err := s.next(nil)
		switch {
		case err != nil:
			return records
		case !blank(row.Fields):
			records = append(records, sampled{start: start, fields: row.Fields})
		case len(records) > 0:
			records[len(records)-1].beforeGap = true
		}
	}
	return records
}

// titleRows counts the records above the header: lone cells, and a block that a
// blank row sets apart from a wider header. Anything else that is narrow is a
// header with ragged rows, which must be reported and not skipped.
func titleRows(records []sampled) int {
	titles, widest := 0, 0
	for i := 0; i+1 < len(records) && i < 10; i++ {
		widest = max(widest, width(records[i].fields))
		next := records[i+1].fields
		if width(next) <= widest || !looksLikeHeader(next) {
			continue
		}
		hasBody := i+2 < len(records) && len(records[i+2].fields) >= width(next)
		if records[i].beforeGap || i >= titles && hasBody && loneCells(records[titles:i+1]) {
			titles = i + 1
		}
	}
	return titles
}

func loneCells(records []sampled) bool {
	for _, record := range records {
		if width(record.fields) > 1 {
			return false
		}
	}
	return true
}

func looksLikeHeader(fields []Field) bool {
	for _, field := range fields[1:width(fields)] {
		if !strings.ContainsFunc(field.Text, unicode.IsLetter) {
			return false
		}
	}
	return true
}

// agreement scores a reading by the records that fit its header, then by its width.
func agreement(records []sampled) int {
	if len(records) == 0 || width(records[0].fields) < 2 {
		return 0
	}
	columns, fitting := width(records[0].fields), 0
	for _, record := range records {
		if len(record.fields) >= columns && width(record.fields) <= columns {
			fitting++
		}
	}
	return fitting*1000 + min(columns, 999)
}
