package explorer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unique"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/ttl"
)

// Retention is a page of the TTL advice, the largest saving first.
type Retention struct {
	// Counts has the number of tables of each status, and of those that are "too_short".
	Counts map[string]int `json:"counts"`
	// Sized is true if sizes were given, and SavedBytes is then what all the advice would free.
	Sized      bool  `json:"sized"`
	SavedBytes int64 `json:"saved_bytes"`
	// Gaps are the statements that may read any table, so that any verdict may be too short.
	Gaps        Gaps                `json:"gaps"`
	Diagnostics []source.Diagnostic `json:"diagnostics"`
	Page[Kept]
}

// Verdict is a ttl.Verdict with a place that can be opened.
type Verdict struct {
	*ttl.Verdict
	Because *Place `json:"because"`
}

// Kept is the advice for one table.
type Kept struct {
	Name string `json:"name"`
	Verdict
	Owners []string `json:"owners,omitempty"`
	// Inferred is true if it has no DDL.
	Inferred      bool `json:"inferred,omitempty"`
	RetentionDays int  `json:"retention_days,omitempty"`
	// TooShort is a reader that reaches beyond RetentionDays, or nil.
	TooShort   *Place `json:"too_short,omitempty"`
	SavedDays  int    `json:"saved_days"`
	SavedBytes int64  `json:"saved_bytes"`
	// Columns groups those that need less than the table does, or that only fill unread columns.
	Columns []KeptColumns `json:"columns"`
}

// KeptColumns are columns with one verdict.
type KeptColumns struct {
	Names []string `json:"names"`
	Verdict
	// SavedBytes is their part of the table's saving.
	SavedBytes      int64 `json:"saved_bytes"`
	FeedsOnlyUnread bool  `json:"feeds_only_unread,omitempty"`
}

type advice struct {
	Retention
	tables []Kept
}

const tooShort = "too_short"

func (s *Snapshot) advise() (*advice, error) {
	var tables []Kept
	r, err := ttl.Advise(s.handle, ttl.Options{
		Dir: s.project.Root, ConfigPath: s.opts.ConfigPath, SizesPath: s.opts.SizesPath,
		EachTable: func(t ttl.Table, columns []ttl.Column) {
			kept := keptOf(t)
			for _, c := range columns {
				kept.group(c)
			}
			tables = append(tables, kept)
		},
	})
	if err != nil {
		return nil, err
	}
	a := &advice{tables: tables, Retention: Retention{
		Counts: map[string]int{string(ttl.Bounded): 0, string(ttl.Unbounded): 0, string(ttl.Unknown): 0, tooShort: 0},
		Sized:  s.opts.SizesPath != "", Gaps: s.publicGaps(r.Gaps), Diagnostics: firstDiagnostics(r.Diagnostics, mostWarnings),
	}}
	for _, t := range r.Tables {
		a.SavedBytes += t.SavedBytes
		a.Counts[string(t.Status)]++
		if t.ReadBeyondRetention != nil {
			a.Counts[tooShort]++
		}
	}
	slices.SortFunc(a.tables, func(x, y Kept) int {
		return cmp.Or(cmp.Compare(y.SavedBytes, x.SavedBytes), y.SavedDays-x.SavedDays, facts.CompareFlags(x.TooShort == nil, y.TooShort == nil),
			cmp.Compare(x.Status, y.Status), cmp.Compare(x.Name, y.Name))
	})
	return a, nil
}

func keptOf(t ttl.Table) Kept {
	kept := Kept{Name: t.Name, Verdict: Verdict{Verdict: t.Verdict}, Inferred: t.Inferred, RetentionDays: t.RetentionDays, SavedBytes: t.SavedBytes}
	if at := t.ReadBeyondRetention; at != nil {
		kept.TooShort = &Place{File: at.File, Line: at.Line, Scanned: true}
	}
	if t.Status == ttl.Bounded {
		kept.SavedDays = max(0, t.RetentionDays-*t.TTLDays)
	}
	return kept
}

// group lists a column if the ttl command would: if its advice differs from the table's, or it only fills unread columns.
func (k *Kept) group(c ttl.Column) {
	if !c.FeedsOnlyUnread && keepsAlike(c.Verdict, k.Verdict.Verdict) {
		return
	}
	i := slices.IndexFunc(k.Columns, func(group KeptColumns) bool {
		return group.Verdict.Verdict == c.Verdict && group.FeedsOnlyUnread == c.FeedsOnlyUnread
	})
	if i < 0 {
		i = len(k.Columns)
		k.Columns = append(k.Columns, KeptColumns{Verdict: Verdict{Verdict: c.Verdict}, FeedsOnlyUnread: c.FeedsOnlyUnread})
	}
	group := &k.Columns[i]
	group.Names = append(group.Names, unique.Make(strings.TrimPrefix(c.Name, c.Table+".")).Value())
	group.SavedBytes += c.SavedBytes
}

func keepsAlike(a, b *ttl.Verdict) bool {
	if a.Status != ttl.Bounded || b.Status != ttl.Bounded {
		return a.Status == b.Status
	}
	return *a.TTLDays == *b.TTLDays && a.KeepLatest == b.KeepLatest && slices.Equal(a.Pinned, b.Pinned)
}

// Retention gives the advice for the tables of a status, or for all if that is "".
func (s *Snapshot) Retention(ctx context.Context, status string, p Paging) (Retention, error) {
	a, err := s.advice.get(ctx)
	if err != nil {
		return Retention{}, err
	}
	if _, known := a.Counts[status]; !known && status != "" {
		return Retention{}, Refuse(Invalid, "there is no status %q; choose bounded, unbounded, unknown or too_short", status)
	}
	keep := func(k Kept) bool {
		return status == "" || string(k.Status) == status || status == tooShort && k.TooShort != nil
	}
	r := a.Retention
	r.Page = paged(a.tables, p, keep, func(k Kept) string { return k.Name }, func(k Kept) Kept {
		k.Verdict, k.Columns = s.placed(k.Verdict), append([]KeptColumns{}, k.Columns...)
		k.Owners = s.owners().Of(k.Name)
		if k.TooShort != nil {
			k.TooShort = new(s.versioned(*k.TooShort))
		}
		for i := range k.Columns {
			k.Columns[i].Verdict = s.placed(k.Columns[i].Verdict)
		}
		return k
	})
	return r, nil
}

func (s *Snapshot) placed(v Verdict) Verdict {
	if at := v.Verdict.Because; at != nil {
		v.Because = s.lineOf(at.File, at.Line)
	}
	return v
}
