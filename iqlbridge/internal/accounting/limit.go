package accounting

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// limit is the most that a ledger may lose.
type limit struct {
	written string
	// table is "" if the limit is for every table that has none of its own.
	table string
	// amount is a percentage or, if rows is true, a number of rows.
	amount decimal.Decimal
	rows   bool
}

var limitSyntax = regexp.MustCompile(`^(?:([^=]+?)\s*=\s*)?(?:(\d+\.?\d*|\.\d+)\s*%|(\d+))$`)

var hundred = decimal.NewFromInt(100)

type limits []limit

func parseLimits(list []string) (limits, error) {
	var parsed limits
	for _, text := range list {
		parts := limitSyntax.FindStringSubmatch(strings.TrimSpace(text))
		if parts == nil {
			return nil, fmt.Errorf("--max-loss %s: write a percentage such as 1%%, a number of rows, or TABLE=1%%", text)
		}
		l := limit{written: text, table: parts[1], amount: decimal.RequireFromString(parts[2] + parts[3]), rows: parts[3] != ""}
		if !l.rows && l.amount.GreaterThan(hundred) {
			return nil, fmt.Errorf("--max-loss %s: a ledger cannot lose more than 100%%", text)
		}
		parsed = append(parsed, l)
	}
	return parsed, nil
}

// resolve finds the tables that the limits name, so that a misspelt one cannot pass for a check.
func (ls limits) resolve(tables []string) (err error) {
	slices.Sort(tables)
	tables = slices.Compact(tables)
	for i, l := range ls {
		if l.table != "" {
			ls[i].table, err = findName(l.table, tables, "there is no ledger of")
			if err != nil {
				return fmt.Errorf("--max-loss %s: %w", l.written, err)
			}
		}
	}
	return nil
}

// check says how a ledger loses more than it may. Rows that another write takes are not lost. A measure
// that was asked for is held to a percentage too, by its debits and credits together, so that signs do not cancel.
func (ls limits) check(ledger Ledger, measured bool) (excess []string) {
	for _, table := range []string{ledger.Table, ""} {
		for _, l := range ls {
			if l.table == table {
				excess = append(excess, l.check(ledger, measured)...)
			}
		}
		if slices.ContainsFunc(ls, func(l limit) bool { return l.table == table }) {
			break
		}
	}
	return excess
}

func (l limit) check(ledger Ledger, measured bool) (excess []string) {
	compare := func(what string, size func(Totals) decimal.Decimal) {
		lost, in := decimal.Zero, size(ledger.In)
		for _, drop := range ledger.Dropped {
			if !drop.Accounted {
				lost = lost.Add(size(drop.Totals))
			}
		}
		if l.rows && lost.GreaterThan(l.amount) {
			excess = append(excess, fmt.Sprintf("loses %s of its %s rows, and the limit is %s", lost, in, l.amount))
		} else if !l.rows && in.IsPositive() && lost.Mul(hundred).GreaterThan(in.Mul(l.amount)) {
			excess = append(excess, fmt.Sprintf("loses %s%% of %s (%s of %s), and the limit is %s%%", lost.Mul(hundred).Div(in).RoundUp(2), what, lost, in, l.amount))
		}
	}
	compare("its rows", func(t Totals) decimal.Decimal { return decimal.NewFromInt(int64(t.Rows)) })
	for _, name := range ledger.Columns {
		if _, summed := ledger.In.Measures[name]; !summed || !measured || l.rows {
			continue
		}
		if ledger.By == "" {
			compare(name, func(t Totals) decimal.Decimal { return gross(t.Summaries[name]) })
		}
		for _, unit := range ledger.In.Units {
			compare(name+" in "+unit.Unit.String(), func(t Totals) decimal.Decimal {
				if i := slices.IndexFunc(t.Units, func(u Unit) bool { return u.Unit == unit.Unit }); i >= 0 {
					return gross(t.Units[i].Summaries[name])
				}
				return decimal.Zero
			})
		}
	}
	return excess
}

func gross(s Summary) decimal.Decimal {
	return decimal.RequireFromString(s.Debit.String()).Add(decimal.RequireFromString(s.Credit.String()))
}
