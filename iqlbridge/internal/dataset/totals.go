package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
)

// totalWords name the total of a whole table.
const totalWords = `(grand )?totals?|(gesamt)?summe|gesamt(ergebnis|betrag)?|insgesamt|totale|totaal|totaux|totalt|total général|` +
	`ogółem|összesen|yhteensä|i alt|итого|всего|合 *[计計]|[总総總共] *[计計]|汇总|합계|총계|[Σ∑]`

var (
	totalLabel     = regexp.MustCompile(`(?i)^(` + totalWords + `|sub[- ]?totals?|sum|suma|summa|soma|somme|razem|celkem|toplam|zwischensumme|小计)([ :(].*)?$|^.* totals?:?$`)
	bareTotalLabel = regexp.MustCompile(`(?i)^(` + totalWords + `):?$`)
	// wholeLabel is often the label of a total, and as often a value.
	wholeLabel = regexp.MustCompile(`(?i)^(all|overall):?$`)
	// statisticLabel names the rows that may follow a total.
	statisticLabel = regexp.MustCompile(`(?i)^(average|avg|mean|median|min(imum)?|max(imum)?|count|mittelwert|durchschnitt|moyenne|平均):?$`)
)

func firstText(row csvfile.Row) string {
	i := slices.IndexFunc(row.Fields, func(f csvfile.Field) bool { return f.Text != "" && !startsLikeNumber(f.Text) })
	if i < 0 {
		return ""
	}
	return strings.Trim(row.Fields[i].Text, "*=_#<>[] ")
}

// labelOf gives a row's first text, if it could be the label of a total.
func labelOf(row csvfile.Row) string {
	if text := firstText(row); text != "" && totalLabel.MatchString(text) {
		return text
	}
	return ""
}

// runningSum adds a column up in each notation, since the column's own is not known until its totals are set aside.
// Its magnitude leaves out the signs.
type runningSum [2]struct{ all, sinceTotal, magnitude float64 }

func amounts(text string) (values [2]float64) {
	if text == "" || !startsLikeNumber(text) {
		return values
	}
	for i, n := range []*notation{decimalPoint, decimalComma} {
		values[i], _ = strconv.ParseFloat(n.read(text), 64) // what is no number adds nothing
	}
	return values
}

func (s *runningSum) gives(text string) bool {
	for i, value := range amounts(text) {
		if value != 0 && min(math.Abs(value-s[i].all), math.Abs(value-s[i].sinceTotal)) <= 1e-9*math.Abs(value) {
			return true
		}
	}
	return false
}

// cancelsOut reports whether a text is 0, and so is the sum of amounts that are not, as in a trial balance.
func (s *runningSum) cancelsOut(text string) bool {
	if !strings.Contains(text, "0") || strings.Trim(text, "0.,- ") != "" {
		return false
	}
	for _, sum := range s {
		if sum.magnitude > 0 && math.Abs(sum.all) <= 1e-9*sum.magnitude {
			return true
		}
	}
	return false
}

// columnSums adds up the rows of data so far.
type columnSums struct {
	columns []runningSum
	rows    int
}

func newColumnSums(file *sheet) *columnSums {
	return &columnSums{columns: make([]runningSum, len(file.Header))}
}

func (s *columnSums) add(row csvfile.Row) {
	s.rows++
	for i, field := range row.Fields {
		for j, value := range amounts(field.Text) {
			sum := &s.columns[i][j]
			sum.all += value
			sum.sinceTotal += value
			sum.magnitude += math.Abs(value)
		}
	}
}

func (s *columnSums) startSection() {
	for i := range s.columns {
		for j := range s.columns[i] {
			s.columns[i][j].sinceTotal = 0
		}
	}
}

// agreeing counts the fields of a row that are their column's sum, and the others that have a value.
func (s *columnSums) agreeing(row csvfile.Row) (sums, others int) {
	for i, field := range row.Fields {
		if s.columns[i].gives(field.Text) || s.columns[i].cancelsOut(field.Text) {
			sums++
		} else if field.Text != "" {
			others++
		}
	}
	return sums, others
}

// givesAnywhere reports whether a ragged row, whose fields lie in no certain column, has the sum of any column or the number of rows.
func (s *columnSums) givesAnywhere(row csvfile.Row) bool {
	texts := strings.FieldsFunc(labelOf(row), func(r rune) bool { return strings.ContainsRune(" :=()", r) })
	for _, field := range row.Fields {
		texts = append(texts, field.Text)
	}
	return slices.ContainsFunc(texts, func(text string) bool {
		return text == strconv.Itoa(s.rows) || slices.ContainsFunc(s.columns, func(sum runningSum) bool { return sum.gives(text) || sum.cancelsOut(text) })
	})
}

// groupSums adds up the rows that have some texts, such as units, for the totals that are given for each.
type groupSums map[string]*columnSums

// textsOf lists what may name the group of a total: its fields, and what its label has beside the word for a total.
func textsOf(row csvfile.Row) []string {
	texts := strings.FieldsFunc(labelOf(row), func(r rune) bool { return strings.ContainsRune(" :()", r) })
	for _, field := range row.Fields {
		if field.Text != "" && !startsLikeNumber(field.Text) {
			texts = append(texts, field.Text)
		}
	}
	return texts
}

func (g groupSums) add(row csvfile.Row) {
	for _, field := range row.Fields {
		if sums := g[field.Text]; sums != nil {
			sums.add(row)
		}
	}
}

func (g groupSums) gives(row csvfile.Row) bool {
	return slices.ContainsFunc(textsOf(row), func(text string) bool {
		sums, _ := g[text].agreeing(row)
		return sums > 0
	})
}

// outline is what a first pass over a file shows of its totals.
type outline struct {
	first, last csvfile.Row
	// closing holds the labelled rows at the end.
	closing []csvfile.Row
	// suspected is false if no row can be a total.
	suspected bool
	rows      int
}

const (
	// mostClosing is more totals than a report ends with.
	mostClosing = 50
	// longestReport bounds the files that are added up in case their last row is a total under a label that is not known.
	longestReport = 10_000
)

func outlineOf(file *sheet) (o outline, err error) {
	for row, err := range file.Rows() {
		if err != nil {
			return o, err
		}
		if o.first.Line == 0 {
			o.first = row.Clone()
		}
		if labelOf(row) == "" {
			o.closing = nil
		} else {
			o.closing = append(o.closing, row.Clone())
			o.closing = o.closing[max(0, len(o.closing)-mostClosing):]
			o.suspected = true
		}
		o.last, o.suspected = row, o.suspected || row.Ragged != nil
		o.rows++
	}
	if o.last.Line != 0 && (o.rows <= longestReport || o.last.Text(0) == "" || wholeLabel.MatchString(firstText(o.last))) {
		o.suspected = true
	}
	return o, nil
}

// findTotals gives the lines of the rows that sum up other rows, and notes them.
func (d *Dataset) findTotals(file *sheet) (map[int]bool, error) {
	totals := map[int]bool{}
	o, err := outlineOf(file)
	if err != nil || !o.suspected {
		return totals, err
	}
	note := func(row csvfile.Row, what string) {
		d.Notes = append(d.Notes, fmt.Sprintf("%s:%d %s", file.Name, row.Line, what))
	}
	leaveOut := func(row csvfile.Row, what string) {
		totals[row.Line] = true
		note(row, "is "+what+", and is left out")
	}
	if headsTotal(file, o.first) {
		leaveOut(o.first, "a total of the rows below it")
	}
	above, groups := newColumnSums(file), groupSums{}
	for _, row := range o.closing {
		for _, text := range textsOf(row) {
			groups[text] = newColumnSums(file)
		}
	}
	afterTotal, doubted := false, false
	for row := range file.Rows() {
		label, isLast := labelOf(row), row.Line == o.last.Line && above.rows > 1
		closes := len(o.closing) > 0 && row.Line >= o.closing[0].Line
		sums, others := above.agreeing(row)
		unlabelledSum := isLast && sums > 0 && row.Text(0) == ""
		switch {
		case totals[row.Line]:
		case label != "" && (sums > 0 || row.Ragged != nil && above.givesAnywhere(row)), isLast && sums > 0 && wholeLabel.MatchString(firstText(row)):
			leaveOut(row, "a total of the rows above it")
		case unlabelledSum && others == 0 && above.rows > 2 && digitsIn(row) > 1: // 1, 2, 3 is no total, nor 1, 1, 1, 3
			leaveOut(row, "a total of the rows above it")
		case closes && (len(o.closing) > 1 || !bareTotalLabel.MatchString(label)) && groups.gives(row):
			leaveOut(row, "a total of some rows above it")
		case afterTotal && statisticLabel.MatchString(firstText(row)):
			leaveOut(row, "a summary that follows a total")
		case row.Ragged != nil:
			return nil, explained(row, "it is labelled "+firstText(row)+", but does not add up the rows above it; remove it, or give it all its fields")
		case isLast && bareTotalLabel.MatchString(label):
			return nil, &csvfile.Error{File: file.Name, Line: row.Line,
				Message: fmt.Sprintf("the last row is labelled %s, but does not add up the rows above it; remove it or, if it is data, move it up", label)}
		case unlabelledSum:
			note(row, "may be a total of the rows above it, but has no label and is read as data")
		case isLast && label == "" && sums > 0 && others == 1 && firstText(row) != "" && above.rows > 2 && digitsIn(row) > sums:
			note(row, "may be a total of the rows above it, but is read as data; if it is one, remove it or label it Total")
		case !doubted && (closes || bareTotalLabel.MatchString(label)):
			note(row, "is labelled "+label+", but does not add up the rows above it and is read as data")
			doubted = true
		}
		afterTotal = totals[row.Line]
		if afterTotal {
			above.startSection()
		} else {
			above.add(row)
			groups.add(row)
		}
	}
	return totals, nil
}

func digitsIn(row csvfile.Row) (digits int) {
	for _, field := range row.Fields {
		for _, r := range field.Text {
			if unicode.IsDigit(r) {
				digits++
			}
		}
	}
	return digits
}

// headsTotal reports whether the first row is labelled as a total, and adds up the rows below it.
func headsTotal(file *sheet, first csvfile.Row) bool {
	if labelOf(first) == "" {
		return false
	}
	below := newColumnSums(file)
	for row := range file.Rows() {
		if labelOf(row) == "" {
			below.add(row)
		}
	}
	sums, _ := below.agreeing(first)
	return sums > 0 && below.rows > 1
}
