package dataset

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
)

const unitWords = `[kmµ]?g|t|tons?|tonnes?|lbs?|oz|[hmc]?l|[kcm]?m[23²³]?|mi|ft|ha|m?s|sec|min|h|hours?|days?|years?|[kmg]wh?|[kmgt]b|°[cf]|` +
	`pcs|pieces|units?|count|stk|usd|eur|gbp|chf|jpy|cny|rmb|[万千]?元|吨|件|个|%|‰|\p{Sc}`

var (
	// unitText also takes a dash, which stands for no unit.
	unitText = regexp.MustCompile(`(?i)^([-–—]|\[.+\]|\(\D.*\)|(in )?(` + unitWords + `)( ?/ ?(` + unitWords + `))?)$`)
	// footerText is how the programs that export a table sign it, or count its rows.
	footerText = regexp.MustCompile(`(?i)^[-#*(\[ ]*(` +
		`\d[\d,. ]* (rows?|records?|lines|entries|row\(s\))( (selected|affected|returned|exported|in set)\b.*)?[.)\] ]*$|` +
		`((report|data) )?(exported|generated|created|printed|downloaded|extracted)( (on|at|by|from)\b|:| \d)|` +
		`(source|notes?|rows|records|row count|record count):|page \d+( of \d+)?$|end of (report|file|data)\b|©|copyright\b)`)
	// trailerText ends a feed, or sets a footer off. It could be data, but not in a ragged row.
	trailerText = regexp.MustCompile(`(?i)^[-#*=_ ]*(trailer|trl|footer|eof|end|rows|records|(row|record) count)?[-#*=_ ]*$|^#`)
)

// sheet is a CSV file without the rows around its table: one of units above, and footers below.
type sheet struct {
	*csvfile.Table
	margins map[int]bool
	// allQuoted is true if every field is in quotes, so that "" is the only way to write a NULL.
	allQuoted bool
}

// Rows yields the rows of the table itself, and its totals. Only those may be ragged.
func (s *sheet) Rows() iter.Seq2[csvfile.Row, error] {
	return func(yield func(csvfile.Row, error) bool) {
		for row, err := range s.LooseRows() {
			if !s.margins[row.Line] && !yield(row, err) {
				return
			}
		}
	}
}

// layout is what a pass over a file shows of its first and last rows.
type layout struct {
	first csvfile.Row
	// tail holds the rows at the end that have the shape of a footer, and sparse is true if an earlier row has it too.
	tail   []csvfile.Row
	sparse bool
	// numbers and texts say what each column holds between the first row and the tail.
	numbers, texts []bool
	unquoted       bool
}

// mostFooters is more lines than a report is signed with.
const mostFooters = 10

func (d *Dataset) readSheet(path string) (*sheet, error) {
	file, err := csvfile.Read(path)
	if err != nil {
		return nil, err
	}
	l, err := layoutOf(file)
	if err != nil {
		return nil, err
	}
	s := &sheet{Table: file, margins: map[int]bool{}, allQuoted: !l.unquoted && len(file.Header) > 1}
	note := func(row csvfile.Row, what string, certain bool) {
		format := "%s:%d may be %s, but is read as data; remove it if it is one"
		if certain {
			format, s.margins[row.Line] = "%s:%d is %s, and is left out", true
		}
		d.Notes = append(d.Notes, fmt.Sprintf(format, file.Name, row.Line, what))
	}
	if possible, certain := l.startsWithUnits(); possible {
		note(l.first, "a row of units", certain)
	}
	for _, row := range l.tail {
		switch text := row.Text(0); {
		case labelOf(row) != "": // findTotals judges it
		case row.Ragged != nil && (footerText.MatchString(text) || text != "" && trailerText.MatchString(text)):
			note(row, "a footer", true)
		case row.Ragged != nil && l.first.Line == 0:
			return nil, row.Ragged
		case row.Ragged != nil:
			return nil, explained(row, "if it is a footer, remove it; otherwise the file may have been cut short")
		case footerText.MatchString(text):
			note(row, "a footer", !l.sparse && (len(row.Fields) > 1 || l.holdsNumbers(0)))
		case !l.sparse && strings.Contains(text, " ") && !isNumber(text):
			note(row, "a footer", false)
		}
	}
	return s, nil
}

func layoutOf(file *csvfile.Table) (*layout, error) {
	l := &layout{numbers: make([]bool, len(file.Header)), texts: make([]bool, len(file.Header))}
	for row, err := range file.LooseRows() {
		if err != nil {
			return nil, err
		}
		if row.Ragged != nil {
			if err := l.addRagged(row); err != nil {
				return nil, err
			}
			continue
		}
		l.unquoted = l.unquoted || slices.ContainsFunc(row.Fields, func(f csvfile.Field) bool { return !f.Quoted })
		switch {
		case l.first.Line == 0 && len(l.tail) == 0:
			l.first = row.Clone()
		case shapedLikeFooter(row) && len(l.tail) < mostFooters:
			l.tail = append(l.tail, row.Clone())
		default:
			if ragged := l.raggedInTail(); ragged != nil {
				return nil, ragged
			}
			l.sparse, l.tail = l.sparse || len(l.tail) > 0, nil
			l.observe(row)
		}
	}
	return l, nil
}

// addRagged takes a row that does not fit the header for a footer, until data follows it. findTotals judges one with a label.
func (l *layout) addRagged(row csvfile.Row) error {
	switch {
	case labelOf(row) != "" || statisticLabel.MatchString(firstText(row)):
	case len(l.tail) < mostFooters:
		l.tail = append(l.tail, row.Clone())
	default:
		return cmp.Or(l.raggedInTail(), row.Ragged)
	}
	return nil
}

func (l *layout) raggedInTail() *csvfile.Error {
	for _, row := range l.tail {
		if row.Ragged != nil {
			return row.Ragged
		}
	}
	return nil
}

// explained adds a likely cause to the error of a ragged row.
func explained(row csvfile.Row, cause string) error {
	err := *row.Ragged
	err.Message += "; " + cause
	return &err
}

func (l *layout) observe(row csvfile.Row) {
	if labelOf(row) != "" {
		return
	}
	for i, field := range row.Fields {
		switch {
		case field.Text == "":
		case startsLikeNumber(field.Text):
			l.numbers[i] = true
		default:
			l.texts[i] = true
		}
	}
}

func (l *layout) holdsNumbers(column int) bool { return l.numbers[column] && !l.texts[column] }

// shapedLikeFooter holds for a lone first cell, and for a label with a value such as "Exported on,2024-05-01".
func shapedLikeFooter(row csvfile.Row) bool {
	filledFrom := func(column int) bool {
		return slices.ContainsFunc(row.Fields[column:], func(f csvfile.Field) bool { return f.Text != "" })
	}
	if len(row.Fields) > 1 && !filledFrom(1) {
		return true
	}
	const label = 2
	mayBeOne := len(row.Fields) == 1 || len(row.Fields) > label && !filledFrom(label)
	return mayBeOne && footerText.MatchString(row.Text(0))
}

// startsWithUnits judges a first row that has words above columns of numbers. It is certain if the row has nothing but known units.
func (l *layout) startsWithUnits() (possible, certain bool) {
	units, words, others := 0, 0, 0
	for i, field := range l.first.Fields {
		switch isUnit := unitText.MatchString(field.Text); {
		case field.Text == "":
		case isNumber(field.Text):
			return false, false
		case l.holdsNumbers(i) && isUnit:
			units++
		case l.holdsNumbers(i) && !startsLikeNumber(field.Text):
			words++
		case !isUnit:
			others++
		}
	}
	wide := len(l.first.Fields) > 1
	return units > 0 || wide && words > 0 && others == 0, wide && units > 0 && words+others == 0
}
