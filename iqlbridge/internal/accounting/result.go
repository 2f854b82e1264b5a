// Package accounting shows where the input rows of a job went, and where its output
// rows came from. It writes queries and reads their totals: the engine does the work on rows.
package accounting

import (
	"encoding/json"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Accounts is where rows can be lost and, given data, where they were.
type Accounts struct {
	// Passed is false if the SQL has an error, a ledger does not balance or one loses more than is allowed.
	Passed bool   `json:"passed"`
	Losses []Loss `json:"losses"`
	// Ledgers, Joins and Errors are nil without data.
	Ledgers []Ledger     `json:"ledgers,omitzero"`
	Joins   []Join       `json:"joins,omitzero"`
	Errors  []ValueError `json:"errors,omitzero"`
	Misses  []Miss       `json:"misses,omitzero"`
	// Notes say what was left out or assumed.
	Notes       []string            `json:"notes"`
	Diagnostics []source.Diagnostic `json:"diagnostics"`
}

// Step is a place where rows on their way to a target can vanish or multiply.
type Step struct {
	// Kind is filter, join, fan-out, distinct, except, limit, generate or, in a ledger, error. Cause tells apart the ways of one kind.
	Kind  string `json:"kind"`
	Cause string `json:"cause"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// Target is the table that the step's statement writes, or "".
	Target string `json:"target,omitempty"`
	Reason string `json:"reason"`
}

// Loss is a step, as far as it can be judged without data.
type Loss struct {
	Step
	// Accounted is true if other writes, to the tables in TakenBy, take every row that is lost.
	Accounted bool     `json:"accounted"`
	TakenBy   []string `json:"taken_by,omitempty"`
}

// Ledger says what became of the rows of one reference to a table. Each is used, or dropped at exactly one step.
type Ledger struct {
	Table string `json:"table"`
	Alias string `json:"alias,omitempty"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// Target is the table that the used rows reach, or "" for a bare query.
	Target string `json:"target,omitempty"`
	// Branch is the arm, counted from 1, of the union that the reference is in, or 0.
	Branch int `json:"branch,omitempty"`
	// Scope holds the conditions that pick the run's partitions. Other rows are not counted as In.
	Scope []string `json:"scope,omitempty"`
	// Columns names the summaries in order, and By the column that splits them into units.
	Columns []string `json:"columns"`
	By      string   `json:"by,omitempty"`
	// Balanced is true if In, which is read from the table alone, equals Used and Dropped together.
	Balanced bool   `json:"balanced"`
	In       Totals `json:"in"`
	Used     Totals `json:"used"`
	Dropped  []Drop `json:"dropped"`
	// Excess says, for rows and for each measure, how the ledger loses more than is allowed.
	Excess []string `json:"excess,omitempty"`
}

// Totals sums up some rows.
type Totals struct {
	Rows int `json:"rows"`
	// Measures holds the exact sum of each numeric summary.
	Measures  map[string]json.Number `json:"measures"`
	Summaries map[string]Summary     `json:"summaries,omitempty"`
	Units     []Unit                 `json:"units,omitempty"`
}

// Unit is the part of some totals that has one value of the By column.
type Unit struct {
	Unit Value `json:"unit"`
	Totals
}

// Summary sums up one column or measure. It has the parts that suit its type.
type Summary struct {
	// Count is the number of values that are not NULL.
	Count int `json:"count"`
	// Debit is the sum of the positive values, and Credit that of the negative ones without their sign.
	Debit  json.Number `json:"debit,omitempty"`
	Credit json.Number `json:"credit,omitempty"`
	Min    *Value      `json:"min,omitempty"`
	Max    *Value      `json:"max,omitempty"`
	// Identifiers are the least of the distinct values, and More is true if there are others.
	Identifiers []Value `json:"identifiers,omitempty"`
	More        bool    `json:"more,omitempty"`
}

// Drop is the rows of a ledger that one step dropped.
type Drop struct {
	Loss
	// Side is "left" or "right" at a join.
	Side string `json:"side,omitempty"`
	Totals
	// Keys are the commonest values, among these rows, of the KeyColumns that the step looks at.
	KeyColumns []string `json:"key_columns"`
	Keys       []Key    `json:"keys"`
}

// Key is the dropped rows that have the same values at their step.
type Key struct {
	Key      string                 `json:"key"`
	Unit     *Value                 `json:"unit,omitempty"`
	Rows     int                    `json:"rows"`
	Measures map[string]json.Number `json:"measures"`
}

// Miss is the rows that an outer join keeps without a partner. They are not dropped, and a row
// that an earlier join has multiplied counts once for each copy.
type Miss struct {
	Step
	// Side is "left" or "right", and Input names that side.
	Side  string `json:"side"`
	Input string `json:"input"`
	// Table is the one whose Columns are summed. There is none after a GROUP BY or a union.
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns"`
	By      string   `json:"by,omitempty"`
	Totals
	// Keys are the commonest values of the KeyColumns, which the join looks at.
	KeyColumns []string `json:"key_columns"`
	Keys       []Key    `json:"keys"`
}

// Join divides the rows that reach a join into left only, matched and right only.
type Join struct {
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Target string   `json:"target,omitempty"`
	Left   JoinSide `json:"left"`
	Right  JoinSide `json:"right"`
	// Pairs is the number of rows that the matches make.
	Pairs int `json:"pairs"`
}

// JoinSide counts the rows of one side of a join.
type JoinSide struct {
	// Name is the table of the side that the join's condition reads.
	Name    string `json:"name"`
	Only    int    `json:"only"`
	Matched int    `json:"matched"`
	// FanOut is how many of the matched rows have several partners, and Most the most that any has.
	FanOut int `json:"fan_out"`
	Most   int `json:"most"`
}

// ValueError counts the rows in which a value went missing, though its row did not.
type ValueError struct {
	// Kind is failed-cast, division-by-zero or skipped-null.
	Kind   string `json:"kind"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	Rows   int    `json:"rows"`
}

// Explanation is the rows behind some output rows, or what became of some input rows.
type Explanation struct {
	// Target is the table whose rows were explained, or "" for a bare query. File and Line are where it is written.
	Target string `json:"target,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Matched holds the output rows that were chosen, and Pools the source rows behind them.
	Matched *Pool  `json:"matched,omitempty"`
	Pools   []Pool `json:"pools,omitzero"`
	// Dropped and Used divide the input rows that were chosen.
	Dropped     []DroppedRows       `json:"dropped,omitzero"`
	Used        *Pool               `json:"used,omitempty"`
	Notes       []string            `json:"notes"`
	Diagnostics []source.Diagnostic `json:"diagnostics"`
}

// Pool is some rows of a table, sorted.
type Pool struct {
	Table   string             `json:"table"`
	Columns []string           `json:"columns"`
	Rows    []map[string]Value `json:"rows"`
}

// DroppedRows is the rows that one step dropped.
type DroppedRows struct {
	Step
	Pool
}
