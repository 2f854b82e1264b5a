// Package ledger lays out the results of data accounting for people and for spreadsheets.
package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

// sheet is one table with a title and remarks, whatever the format.
type sheet struct {
	Title string
	Table report.Table
	// Minor holds the indexes of the rows that only break the one above down.
	Minor   map[int]bool
	Remarks []string
	Failed  bool
	ledger  *iqlbridge.Ledger
}

func place(file string, line int) string { return fmt.Sprintf("%s:%d", file, line) }

func sheets(accounts *iqlbridge.Accounts, summaries bool) (list []sheet) {
	if accounts.Ledgers == nil {
		return []sheet{lossSheet(accounts)}
	}
	for i := range accounts.Ledgers {
		list = append(list, ledgerSheet(&accounts.Ledgers[i]))
		if summaries {
			list = append(list, summarySheet(&accounts.Ledgers[i]))
		}
	}
	if len(accounts.Joins) > 0 {
		list = append(list, joinSheet(accounts.Joins))
	}
	for _, miss := range accounts.Misses {
		list = append(list, missSheet(miss))
	}
	if len(accounts.Errors) > 0 {
		s := sheet{Title: "Values that went missing", Table: report.Table{Header: []string{"where", "kind", "rows", "reason"}, Numeric: []int{2}}}
		for _, e := range accounts.Errors {
			s.Table.Add(place(e.File, e.Line), e.Kind, report.Number(e.Rows), e.Reason)
		}
		list = append(list, s)
	}
	return list
}

func lossSheet(accounts *iqlbridge.Accounts) sheet {
	s, open := sheet{Table: report.Table{Header: []string{"where", "target", "kind", "taken by", "what"}}}, 0
	for _, l := range accounts.Losses {
		s.Table.Add(place(l.File, l.Line), cmp.Or(l.Target, "-"), l.Kind, cmp.Or(strings.Join(l.TakenBy, ", "), "-"), l.Reason)
		if !l.Accounted {
			open++
		}
	}
	switch n := len(accounts.Losses); {
	case n > 0:
		s.Remarks = []string{fmt.Sprintf("%s where rows can vanish or multiply; %s not accounted for.", report.Count(n, "place"), report.Number(open))}
	case accounts.Passed:
		s.Remarks = []string{"No step can lose or multiply rows."}
	}
	if !accounts.Passed {
		s.Remarks, s.Failed = append(s.Remarks, "The SQL has errors, so some places may be missing."), true
	}
	return s
}

func title(l *iqlbridge.Ledger) string {
	text := l.Table
	if l.Alias != "" {
		text += " " + l.Alias
	}
	if l.Target != "" {
		text += " → " + l.Target
	}
	if l.Branch > 0 {
		return fmt.Sprintf("%s  (%s, branch %d of a union)", text, place(l.File, l.Line), l.Branch)
	}
	return text + "  (" + place(l.File, l.Line) + ")"
}

// amountColumn is a measure's sum, its debits or its credits.
type amountColumn struct {
	measure, header string
	of              func(iqlbridge.Totals) json.Number
}

// amountColumns shows debits and credits only for a measure that has negative values.
func amountColumns(l *iqlbridge.Ledger) (columns []amountColumn) {
	for _, name := range l.Columns {
		if _, summed := l.In.Measures[name]; !summed {
			continue
		}
		columns = append(columns, amountColumn{measure: name, header: name, of: func(t iqlbridge.Totals) json.Number { return t.Measures[name] }})
		if l.In.Summaries[name].Credit != "0" {
			columns = append(columns,
				amountColumn{measure: name, header: "debit", of: func(t iqlbridge.Totals) json.Number { return t.Summaries[name].Debit }},
				amountColumn{measure: name, header: "credit", of: func(t iqlbridge.Totals) json.Number { return t.Summaries[name].Credit }})
		}
	}
	return columns
}

// entrySheet is a sheet of rows and amounts, in the units and measures of a ledger.
type entrySheet struct {
	sheet
	by      string
	columns []amountColumn
}

func newEntrySheet(title string, l *iqlbridge.Ledger) *entrySheet {
	s := &entrySheet{sheet: sheet{Title: title, Minor: map[int]bool{}}, by: l.By, columns: amountColumns(l)}
	s.Table.Header = s.labels("entry", l.By, "rows")
	for _, c := range s.columns {
		s.Table.Header = append(s.Table.Header, c.header)
	}
	return s
}

func (s *entrySheet) labels(entry, unit, rows string) []string {
	if s.by == "" {
		return []string{entry, rows}
	}
	return []string{entry, unit, rows}
}

func (s *entrySheet) line(entry, unit string, t iqlbridge.Totals) {
	cells := s.labels(entry, unit, report.Number(t.Rows))
	for _, c := range s.columns {
		cells = append(cells, c.of(t).String())
	}
	s.Table.Add(cells...)
}

func (s *entrySheet) entry(label string, t iqlbridge.Totals) {
	if len(t.Units) == 0 {
		s.line(label, "", t)
	}
	for _, unit := range t.Units { // amounts in different units are never added up
		s.line(label, unit.Unit.String(), unit.Totals)
		label = ""
	}
}

// keyed is an entry that is broken down by its keys.
func (s *entrySheet) keyed(label string, drop iqlbridge.Drop) {
	s.entry(label, drop.Totals)
	others := drop.Rows
	for _, key := range drop.Keys {
		s.Minor[len(s.Table.Rows)], others = true, others-key.Rows
		s.line("  "+keyText(drop, key), cmp.Or(key.Unit, &iqlbridge.Value{}).String(), iqlbridge.Totals{Rows: key.Rows, Measures: key.Measures})
	}
	if others > 0 && len(drop.Keys) > 0 {
		s.Minor[len(s.Table.Rows)] = true
		s.line("  others", "", iqlbridge.Totals{Rows: others})
	}
}

func ledgerSheet(l *iqlbridge.Ledger) sheet {
	s := newEntrySheet(title(l), l)
	s.entry("In", l.In)
	for _, drop := range l.Dropped {
		s.keyed("Dropped at "+place(drop.File, drop.Line)+": "+reason(drop), drop)
	}
	s.entry("Used", l.Used)
	s.alignAmounts(s.columns)
	s.Remarks, s.Failed, s.ledger = remarks(l), !l.Balanced || l.Excess != nil, l
	return s.sheet
}

func missSheet(miss iqlbridge.JoinMiss) sheet {
	s := newEntrySheet("Rows of "+miss.Input+" that an outer join keeps without a partner  ("+place(miss.File, miss.Line)+")",
		&iqlbridge.Ledger{Columns: miss.Columns, By: miss.By, In: miss.Totals})
	s.keyed("Kept: "+miss.Reason, iqlbridge.Drop{Totals: miss.Totals, KeyColumns: miss.KeyColumns, Keys: miss.Keys})
	s.alignAmounts(s.columns)
	if miss.Table != "" && miss.Table != miss.Input {
		s.Remarks = []string{"The amounts are those of " + miss.Table + "."}
	}
	return s.sheet
}

func reason(drop iqlbridge.Drop) string {
	if drop.Accounted {
		return drop.Reason + " (taken by " + strings.Join(drop.TakenBy, ", ") + ")"
	}
	return drop.Reason
}

func keyText(drop iqlbridge.Drop, key iqlbridge.DropKey) string {
	const longest = 60
	text := []rune(key.Key)
	if len(text) > longest {
		text = append(text[:longest-1], '…')
	}
	if key.Key == "" || strings.TrimSpace(key.Key) != key.Key { // a stray space is a common reason for no match
		return strings.Join(drop.KeyColumns, ", ") + " = '" + string(text) + "'"
	}
	return strings.Join(drop.KeyColumns, ", ") + " = " + string(text)
}

func remarks(l *iqlbridge.Ledger) (list []string) {
	if len(l.Scope) > 0 {
		list = append(list, "Scope: "+strings.Join(l.Scope, " AND "))
	}
	dropped := 0
	for _, drop := range l.Dropped {
		dropped += drop.Rows
	}
	sum := fmt.Sprintf("%s used + %s dropped", report.Number(l.Used.Rows), report.Number(dropped))
	if l.Balanced {
		list = append(list, "Balanced: "+report.Number(l.In.Rows)+" in = "+sum+".")
	} else {
		list = append(list, "NOT BALANCED: the totals of the "+report.Count(l.In.Rows, "row")+" in differ from those of the "+sum+".")
	}
	for _, excess := range l.Excess {
		list = append(list, "OVER THE LIMIT: "+l.Table+" "+excess+".")
	}
	return list
}

// alignAmounts gives all the amounts of one measure the same decimal places.
func (s *sheet) alignAmounts(columns []amountColumn) {
	first, places := len(s.Table.Header)-len(columns), map[string]int{}
	for _, row := range s.Table.Rows {
		for i, c := range columns {
			_, fraction, _ := strings.Cut(row[first+i], ".")
			places[c.measure] = max(places[c.measure], len(fraction))
		}
	}
	for _, row := range s.Table.Rows {
		for i, c := range columns {
			row[first+i] = amount(row[first+i], places[c.measure])
		}
	}
	for i := first - 1; i < len(s.Table.Header); i++ {
		s.Table.Numeric = append(s.Table.Numeric, i)
	}
}

func amount(plain string, places int) string {
	whole, fraction, _ := strings.Cut(plain, ".")
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if places == 0 || plain == "" {
		return whole
	}
	return whole + "." + fraction + strings.Repeat("0", places-len(fraction))
}

func summarySheet(l *iqlbridge.Ledger) sheet {
	s := sheet{Title: "Summaries of " + l.Table, Table: report.Table{Header: []string{"entry", "column", "values", "nulls", "range or identifiers"}, Numeric: []int{2, 3}}}
	add := func(label string, t iqlbridge.Totals) {
		for _, name := range l.Columns {
			summary := t.Summaries[name]
			s.Table.Add(label, name, report.Number(summary.Count), report.Number(t.Rows-summary.Count), extent(summary))
			label = ""
		}
	}
	entry := func(label string, t iqlbridge.Totals) {
		if len(t.Units) == 0 {
			add(label, t)
		}
		for _, unit := range t.Units {
			add(label+", "+unit.Unit.String(), unit.Totals)
		}
	}
	entry("In", l.In)
	for _, drop := range l.Dropped {
		entry("Dropped at "+place(drop.File, drop.Line)+" ("+drop.Cause+")", drop.Totals)
	}
	entry("Used", l.Used)
	return s
}

func extent(s iqlbridge.Summary) string {
	if s.Min != nil {
		return s.Min.String() + " to " + s.Max.String()
	}
	var values []string
	for _, v := range s.Identifiers {
		values = append(values, v.String())
	}
	if s.More {
		values = append(values, "…")
	}
	return strings.Join(values, ", ")
}

func joinSheet(joins []iqlbridge.JoinCounts) sheet {
	s := sheet{Title: "Joins", Table: report.Table{
		Header: []string{"where", "left", "right", "left only", "left matched", "pairs", "right matched", "right only"}, Numeric: []int{3, 4, 5, 6, 7},
	}}
	for _, j := range joins {
		s.Table.Add(place(j.File, j.Line), j.Left.Name, j.Right.Name,
			report.Number(j.Left.Only), report.Number(j.Left.Matched), report.Number(j.Pairs), report.Number(j.Right.Matched), report.Number(j.Right.Only))
		if j.Left.FanOut > 0 {
			s.Remarks = append(s.Remarks, fmt.Sprintf("Fan-out at %s: %s of %s became %s, up to %s each. The ledgers count each row once.",
				place(j.File, j.Line), report.Count(j.Left.FanOut, "row"), j.Left.Name, report.Number(j.Pairs-j.Left.Matched+j.Left.FanOut), report.Number(j.Left.Most)))
		}
	}
	return s
}
