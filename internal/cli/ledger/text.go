package ledger

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

// Text writes the ledgers, or without data the losses, as "text" or "markdown".
func Text(w io.Writer, accounts *iqlbridge.Accounts, format string, summaries bool) error {
	var out bytes.Buffer
	for i, s := range sheets(accounts, summaries) {
		if i > 0 {
			out.WriteString("\n")
		}
		heading, remark := report.Plain(s.Title)+"\n", func(text string) string { return s.Table.Indent + report.Plain(text) + "\n" }
		if format == "markdown" {
			heading, remark = "### "+report.Markdown(s.Title)+"\n\n", func(text string) string { return "\n" + report.Markdown(text) + "\n" }
		}
		if s.Title != "" {
			s.Table.Indent = "  "
			out.WriteString(heading)
		}
		if len(s.Table.Rows) > 0 {
			if err := s.Table.Write(&out, format); err != nil {
				return err
			}
		}
		for _, text := range s.Remarks {
			out.WriteString(remark(text))
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// CSV writes one row for each entry of each ledger, or without data for each loss.
func CSV(w io.Writer, accounts *iqlbridge.Accounts) error {
	out := report.NewCSV(w)
	if accounts.Ledgers == nil {
		out.Row("file", "line", "target", "kind", "cause", "accounted", "taken_by", "reason")
		for _, l := range accounts.Losses {
			out.Row(l.File, strconv.Itoa(l.Line), l.Target, l.Kind, l.Cause, strconv.FormatBool(l.Accounted), strings.Join(l.TakenBy, " "), l.Reason)
		}
		return out.Close()
	}
	var measures []string
	for _, l := range accounts.Ledgers {
		for _, name := range l.Columns {
			if _, summed := l.In.Measures[name]; summed && !slices.Contains(measures, name) {
				measures = append(measures, name)
			}
		}
	}
	out.Row(append([]string{"ledger", "table", "target", "balanced", "entry", "file", "line", "reason", "unit", "rows"}, measures...)...)
	for i, l := range accounts.Ledgers {
		entry := func(step iqlbridge.RowStep, t iqlbridge.Totals) {
			units := t.Units
			if len(units) == 0 {
				units = []iqlbridge.UnitTotals{{Totals: t}}
			}
			for _, unit := range units {
				cells := []string{strconv.Itoa(i + 1), l.Table, l.Target, strconv.FormatBool(l.Balanced), step.Kind,
					cmp.Or(step.File, l.File), strconv.Itoa(cmp.Or(step.Line, l.Line)), step.Reason, blankIfNull(unit.Unit), strconv.Itoa(unit.Rows)}
				for _, name := range measures {
					cells = append(cells, unit.Measures[name].String())
				}
				out.Row(cells...)
			}
		}
		entry(iqlbridge.RowStep{Kind: "in"}, l.In)
		for _, drop := range l.Dropped {
			entry(drop.Step, drop.Totals)
		}
		entry(iqlbridge.RowStep{Kind: "used"}, l.Used)
	}
	return out.Close()
}

func blankIfNull(v iqlbridge.Value) string {
	if v.IsNull() {
		return ""
	}
	return v.String()
}
