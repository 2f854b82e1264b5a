package iqlbridge

import (
	"context"
	"errors"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// Job is one file of SQL, IQL or BX, with what it is bound against.
type Job struct {
	Script  *parser.Script
	Options plan.Options
	// Related is true for a job that is not asked about itself. It may make
	// a table that the data lacks, or take the rows that another job loses.
	Related bool
}

// AccountOptions say what to account for. The zero value lists the losses of every write, without data.
type AccountOptions struct {
	// Data is a folder of CSV files, a SQLite file or a postgres:// URL. It is only read.
	Data string
	// Spark, in place of Data, is the spark-sql program with any arguments. The rows are those of its catalog.
	Spark []string
	// Target names a table. Rows are then followed through all the jobs that lead to it.
	Target string
	// Measures are each COLUMN or NAME=EXPRESSION. Without any, each column gets the summaries that suit its type.
	Measures []string
	// SumsOnly spares the work of the other summaries where there are no Measures. It is most of a wide table's ledger.
	SumsOnly bool
	// By names a column that splits the summaries into units.
	By string
	// MaxLoss holds limits such as "1%", "20" (rows) and "db.table=0.5%".
	MaxLoss []string
	// Rejects is a folder to write the dropped rows to, one CSV file for each ledger.
	Rejects string
}

// WhyOptions say which rows to explain.
type WhyOptions struct {
	// Data and Spark are as in [AccountOptions].
	Data  string
	Spark []string
	// Target names the table whose rows are explained. The default is the last output that has the columns of Row.
	Target string
	// Row is a SQL condition that chooses rows of the output.
	Row string
	// Affect asks for all the rows that influenced them, and not only those that they were taken from.
	Affect bool
	// Missing names an input table. Row then chooses among its rows, and the answer is what became of them.
	Missing string
}

// The results of [Account] and [Why]. They marshal to the JSON of the commands.
type (
	// Accounts is where rows can be lost and, given data, where they were.
	Accounts = accounting.Accounts
	// RowStep is a place where rows can vanish or multiply.
	RowStep = accounting.Step
	// RowLoss is a step, with whether another write takes its rows.
	RowLoss = accounting.Loss
	// Ledger says what became of the rows of one reference to a table.
	Ledger = accounting.Ledger
	// Totals sums up some rows.
	Totals = accounting.Totals
	// UnitTotals is the part of some totals that is in one unit.
	UnitTotals = accounting.Unit
	// Summary sums up one column or measure.
	Summary = accounting.Summary
	// JoinMiss is the rows that an outer join keeps without a partner.
	JoinMiss = accounting.Miss
	// Drop is the rows of a ledger that one step dropped.
	Drop = accounting.Drop
	// DropKey is the dropped rows that have the same values at their step.
	DropKey = accounting.Key
	// JoinCounts divides the rows that reach a join into left only, matched and right only.
	JoinCounts = accounting.Join
	// JoinSide counts the rows of one side of a join.
	JoinSide = accounting.JoinSide
	// ValueError counts the values that failed a cast, or the NULLs that an aggregate skipped.
	ValueError = accounting.ValueError
	// Explanation is the rows behind some output rows, or what became of some input rows.
	Explanation = accounting.Explanation
	// RowPool is some rows of a table.
	RowPool = accounting.Pool
	// DroppedRows is the rows that one step dropped.
	DroppedRows = accounting.DroppedRows
	// Value is one value of a row.
	Value = accounting.Value
)

// Account lists where some jobs can lose or multiply rows. Given data, it also draws up a ledger for
// each reference to a table. Faults in the jobs are in the result's Diagnostics, and leave it without ledgers.
func Account(ctx context.Context, jobs []Job, opts AccountOptions) (*Accounts, error) {
	return accounting.Account(ctx, innerJobs(jobs), opts.inner())
}

// AccountSQL writes the queries of [Account] for an engine: "sqlite", "postgres", "spark" or "hive".
// It needs data only for tables without DDL. Faults in the jobs are an [*Error].
func AccountSQL(ctx context.Context, jobs []Job, engine string, opts AccountOptions) (string, error) {
	return printed(accounting.AccountSQL(ctx, innerJobs(jobs), engine, opts.inner()))
}

// Why finds the source rows behind some output rows, by the rules of [Pathways.Trace],
// or the step that dropped some input rows. Faults in the jobs are in the result's Diagnostics.
func Why(ctx context.Context, jobs []Job, opts WhyOptions) (*Explanation, error) {
	return accounting.Why(ctx, innerJobs(jobs), opts.inner())
}

// WhySQL is to [Why] as [AccountSQL] is to [Account].
func WhySQL(ctx context.Context, jobs []Job, engine string, opts WhyOptions) (string, error) {
	return printed(accounting.WhySQL(ctx, innerJobs(jobs), engine, opts.inner()))
}

func printed(sql string, err error) (string, error) {
	if faulty, ok := errors.AsType[*accounting.InvalidError](err); ok {
		return "", &Error{faulty.Diagnostics}
	}
	return sql, err
}

func innerJobs(jobs []Job) []accounting.Job {
	list := make([]accounting.Job, len(jobs))
	for i, job := range jobs {
		list[i] = accounting.Job(job)
	}
	return list
}

func (o AccountOptions) inner() accounting.Options {
	return accounting.Options{
		Data: accounting.Data{Location: o.Data, Spark: o.Spark}, Target: o.Target, Measures: o.Measures, SumsOnly: o.SumsOnly,
		By: o.By, MaxLoss: o.MaxLoss, Rejects: o.Rejects,
	}
}

func (o WhyOptions) inner() accounting.WhyOptions {
	return accounting.WhyOptions{Data: accounting.Data{Location: o.Data, Spark: o.Spark}, Target: o.Target, Row: o.Row, Affect: o.Affect, Missing: o.Missing}
}
