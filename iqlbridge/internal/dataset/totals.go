package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
)

// totalWords name the total of a whole table.
const totalWords = `(grand )?totals?|(gesamt)?summe|gesamt(ergebnis)?|totale|totaal|total général|итого|合计|总计|合計`

var (
	totalLabel     = regexp.MustCompile(`(?i)^(` + totalWords + `|sub[- ]?totals?|sum|zwischensumme|小计)( .*|:)?$|^.* total$`)
	bareTotalLabel = regexp.MustCompile(`(?i)^(` + totalWords + `):?$`)
)

// labelOf gives a row's first text, if it could be the label of a total.
func labelOf(row csvfile.Row) string {
	i := slices.IndexFunc(row.Fields, func(f csvfile.Field) bool { return f.Text != "" && !startsLikeNumber(f.Text) })
	if i >= 0 && totalLabel.MatchString(row.Fields[i].Text) {
		return row.Fields[i].Text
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
		values[i], _ = strconv.ParseFloat(n.plain.Replace(text), 64) // what is no number adds nothing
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

func addsUp(row csvfile.Row, sums []runningSum) bool {
	for i, field := range row.Fields {
		if sums[i].gives(field.Text) || sums[i].cancelsOut(field.Text) {
			return true
		}
	}
	return false
}

// findTotals gives the lines of the rows that are labelled as totals, and add up the rows above. It
// notes them, and a last row that has only one of those two signs.
func (d *Dataset) findTotals(file *csvfile.Table) (map[int]bool, error) {
	suspected := false
	var last csvfile.Row
	for row, err := range file.Rows() {
		if err != nil {
			return nil, err
		}
		suspected, last = suspected || labelOf(row) != "", row
	}
	totals := map[int]bool{}
	if !suspected && (last.Line == 0 || last.Text(0) != "") {
		return totals, nil
	}
	sums, above := make([]runningSum, len(file.Header)), 0
	for row := range file.Rows() {
		isTotal, err := d.judgeTotal(file, row, addsUp(row, sums), row.Line == last.Line && above > 1)
		if err != nil {
			return nil, err
		}
		above++
		if isTotal {
			totals[row.Line] = true
		}
		for i, field := range row.Fields {
			for j, value := range amounts(field.Text) {
				if sum := &sums[i][j]; isTotal {
					sum.sinceTotal = 0
				} else {
					sum.all, sum.sinceTotal = sum.all+value, sum.sinceTotal+value
					sum.magnitude += math.Abs(value)
				}
			}
		}
	}
	return totals, nil
}

func (d *Dataset) judgeTotal(file *csvfile.Table, row csvfile.Row, isSum, isLast bool) (bool, error) {
	label := labelOf(row)
	switch {
	case label != "" && isSum:
		d.Notes = append(d.Notes, fmt.Sprintf("%s:%d is a total of the rows above it, and is left out", file.Name, row.Line))
		return true, nil
	case isLast && bareTotalLabel.MatchString(label):
		return false, &csvfile.Error{File: file.Name, Line: row.Line,
			Message: fmt.Sprintf("the last row is labelled %s, but does not add up the rows above it; remove it or, if it is data, move it up", label)}
	case isLast && isSum && row.Text(0) == "":
		d.Notes = append(d.Notes, fmt.Sprintf("%s:%d may be a total of the rows above it, but has no label and is read as data", file.Name, row.Line))
	}
	return false, nil
}
