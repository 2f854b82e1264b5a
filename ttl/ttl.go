// Package ttl advises how long each column of a time-partitioned table must be
// kept, from the oldest partition that any statement reads it from. When in doubt, it keeps.
package ttl

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/parser"
)

// Options say what to advise on.
type Options struct {
	// Dir is the project root; "" is the current folder. ConfigPath replaces its bloodline.yaml.
	Dir, ConfigPath string
	// Tables is a glob for the tables to report; "" is all of them.
	Tables string
	// Rebuild adds up the windows along the paths, so that what is read downstream can be recomputed.
	Rebuild bool
	// SizesPath names a CSV of bytes per day, by table or column. The advice is then ranked by storage saved.
	SizesPath string
	// EachTable, if it is not nil, is given each table's columns, and the report then holds none.
	// That saves memory on a large warehouse. The list is reused after the call.
	EachTable func(Table, []Column)
	// Begin, if it is not nil, is called before that, with a report that has its Complete and its Gaps.
	Begin func(*Report)
}

// Status says how far back something is read.
type Status string

// The statuses. Of several readers, Unbounded beats Unknown, which beats Bounded.
const (
	Bounded   Status = "bounded"
	Unbounded Status = "unbounded"
	Unknown   Status = "unknown"
	// Unread is a column that none of its table's readers uses.
	Unread Status = "unread"
)

// Report is the advice. Its lists are sorted by name or, with sizes, by storage saved.
type Report struct {
	// Complete is false if some reader's tables are unknown. Gaps lists those readers.
	Complete bool          `json:"complete"`
	Gaps     []lineage.Gap `json:"gaps"`
	Columns  []Column      `json:"columns"`
	Tables   []Table       `json:"tables"`
	// Diagnostics warn of settings and sizes that match no table.
	Diagnostics []parser.Diagnostic `json:"diagnostics"`
}

// Verdict is how long something must be kept. Columns with the same verdict share it.
type Verdict struct {
	Status Status `json:"status"`
	// LookbackDays is the run date minus the oldest partition read, at its worst over
	// all run dates, and TTLDays that + 1 + the margin. Both are nil unless it is Bounded.
	LookbackDays *int `json:"lookback_days"`
	TTLDays      *int `json:"ttl_days"`
	// Pinned partitions are read whatever the run date, and must be kept too.
	Pinned []string `json:"pinned"`
	// KeepLatest is true if the newest partition must be kept, however old it is.
	KeepLatest bool `json:"keep_latest"`
	// Because is the reader that decides the verdict, or nil if there is none.
	Because *Place `json:"because"`
	// Reason explains Unbounded and Unknown.
	Reason string `json:"reason,omitempty"`
}

// Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Column is the advice for one column. A partition column has its table's verdict.
type Column struct {
	Name  string `json:"name"`
	Table string `json:"table"`
	*Verdict
	// SavedBytes is what following the advice would free, if sizes were given.
	SavedBytes int64 `json:"saved_bytes,omitempty"`
	// FeedsOnlyUnread is true if it is read only to fill columns that nobody reads.
	FeedsOnlyUnread bool `json:"feeds_only_unread,omitempty"`
}

// Table is the advice for one table. It covers every scan, count(*) included.
type Table struct {
	Name string `json:"name"`
	*Verdict
	Owners []string `json:"owners,omitempty"`
	// RetentionDays is how long it is kept today, or 0 if the configuration does not say.
	RetentionDays int `json:"retention_days,omitempty"`
	// ReadBeyondRetention is a reader that reaches further back than that, or nil.
	ReadBeyondRetention *Place `json:"read_beyond_retention,omitempty"`
	// SavedBytes is what following the advice for all its columns would free, if sizes were given.
	SavedBytes int64 `json:"saved_bytes,omitempty"`
	// Inferred is true if it has no DDL, so that the advice rests on how it is written and read.
	Inferred bool `json:"inferred,omitempty"`
}

// Advise judges every reader in the graph.
func Advise(g *lineage.Graph, opts Options) (*Report, error) {
	c, err := config.Load(opts.Dir, opts.ConfigPath)
	if err != nil {
		return nil, err
	}
	inner := graph.Open(graph.Handle(*g))
	r := &Report{Gaps: []lineage.Gap{}, Columns: []Column{}, Tables: []Table{}, Diagnostics: retention.Unmatched(inner, c)}
	var sizes map[string]retention.Size
	if opts.SizesPath != "" {
		var warnings []parser.Diagnostic
		sizes, warnings, err = retention.ReadSizes(opts.SizesPath, inner)
		if err != nil {
			return nil, err
		}
		r.Diagnostics = append(r.Diagnostics, warnings...)
	}
	advice, err := retention.Advise(inner, c, opts.Rebuild, opts.Tables)
	if err != nil {
		return nil, err
	}
	r.Complete = len(advice.Gaps) == 0
	for _, gap := range advice.Gaps {
		r.Gaps = append(r.Gaps, lineage.Gap(gap))
	}
	if opts.Begin != nil {
		opts.Begin(r)
	}
	owners := ownership.New(inner, c, opts.Dir)
	for t := range advice.Tables {
		if opts.Tables == "" || glob.MatchTable(opts.Tables, t.FullName) {
			r.add(t, owners.Of(t.Name), c.TTL, sizes)
			if opts.EachTable != nil {
				opts.EachTable(r.Tables[len(r.Tables)-1], r.Columns)
				r.Columns = r.Columns[:0]
			}
		}
	}
	if sizes != nil {
		slices.SortStableFunc(r.Tables, func(a, b Table) int { return cmp.Compare(b.SavedBytes, a.SavedBytes) })
		slices.SortStableFunc(r.Columns, func(a, b Column) int { return cmp.Compare(b.SavedBytes, a.SavedBytes) })
	}
	return r, nil
}

func (r *Report) add(t *retention.Table, owners []string, c config.TTL, sizes map[string]retention.Size) {
	shared := verdicts{margin: c.MarginDays}
	table := Table{Name: t.Name, Inferred: t.Inferred, Owners: owners, Verdict: shared.of(t.Verdict), RetentionDays: cmp.Or(retention.Kept(c, t.FullName), t.DeclaredDays)}
	if longest := t.Longest; table.RetentionDays > 0 && (longest.Status == datefilter.Unbounded || longest.Lookback >= table.RetentionDays) {
		table.ReadBeyondRetention = &Place{longest.File, longest.Line}
	}
	slices.SortFunc(t.Columns, func(a, b retention.Column) int { return cmp.Compare(a.Name, b.Name) })
	first := len(r.Columns)
	for _, column := range t.Columns {
		r.Columns = append(r.Columns, Column{Name: t.Name + "." + column.Name, Table: t.Name, Verdict: shared.of(column.Verdict), FeedsOnlyUnread: column.FeedsOnlyUnread})
	}
	if sizes != nil {
		estimateSavings(&table, r.Columns[first:], t.Columns, sizes)
	}
	r.Tables = append(r.Tables, table)
}

// verdicts converts each distinct verdict of a table once, and shares it among the columns.
type verdicts struct {
	margin int
	from   []retention.Verdict
	made   []*Verdict
}

func (s *verdicts) of(v retention.Verdict) *Verdict {
	i := slices.IndexFunc(s.from, func(o retention.Verdict) bool {
		return o.Status == v.Status && o.Lookback == v.Lookback && o.Line == v.Line && o.File == v.File &&
			o.Latest == v.Latest && o.Reason == v.Reason && slices.Equal(o.Pinned, v.Pinned)
	})
	if i >= 0 {
		return s.made[i]
	}
	made := &Verdict{Status: Status(v.Status.String()), Pinned: append([]string{}, v.Pinned...), KeepLatest: v.Latest, Reason: v.Reason}
	if v.Status == datefilter.Bounded {
		made.LookbackDays, made.TTLDays = new(v.Lookback), new(v.Lookback+1+s.margin)
	}
	if v.File != "" {
		made.Because = &Place{v.File, v.Line}
	}
	s.from, s.made = append(s.from, v), append(s.made, made)
	return made
}
