package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"github.com/bloodline-sql/bloodline/ttl"
)

// emitFlags turn the advice into SQL.
type emitFlags struct {
	engine         *choice
	runDate, since string
	incomplete     bool
}

// listedYears is how far back partitions are listed, unless --since says.
const listedYears = 3

func addEmitFlags(cmd *cobra.Command) *emitFlags {
	var names []string
	for _, engine := range retention.Engines {
		names = append(names, engine.Name)
	}
	f := &emitFlags{engine: choiceFlag(cmd, "emit", "", "print, and never run, the SQL that applies the advice", names...)}
	cmd.Flags().StringVar(&f.runDate, "run-date", "", "with --emit, the oldest `DATE` that jobs may still run for, as 2026-03-01")
	cmd.Flags().StringVar(&f.since, "since", "", "with --emit, the oldest `DATE` to drop where partitions must be listed (default: three years back)")
	cmd.Flags().BoolVar(&f.incomplete, "incomplete", false, "with --emit, print the SQL although some reader's tables are unknown")
	return f
}

func (f *emitFlags) emitter(a *app, c *config.Config) (*retention.Emitter, error) {
	at := slices.IndexFunc(retention.Engines, func(e retention.Engine) bool { return e.Name == f.engine.value })
	e := &retention.Emitter{Out: a.stdout, Engine: retention.Engines[at], MarginDays: c.TTL.MarginDays}
	var err error
	e.RunDate, err = time.Parse(time.DateOnly, f.runDate)
	if err != nil {
		return nil, errors.New("--emit needs --run-date, written as 2026-03-01")
	}
	e.Since = e.RunDate.AddDate(-listedYears, 0, 0)
	if f.since != "" {
		e.Since, err = time.Parse(time.DateOnly, f.since)
	}
	if err != nil || e.Since.Before(e.RunDate.AddDate(-100, 0, 0)) {
		return nil, errors.New("--since takes a date of the last hundred years, written as 2020-01-01")
	}
	return e, nil
}

func (a *app) emitAdvice(f *emitFlags, project *config.Project, g *graph.Graph, opts ttl.Options) error {
	e, err := f.emitter(a, project.Config)
	if err != nil {
		return err
	}
	stale, err := scan.Stale(scan.Options{Dir: project.Root, ConfigPath: project.ConfigPath, GraphPath: project.GraphPath})
	if err != nil {
		return err
	}
	if stale != "" { // a new reader would be missed
		a.warnStale(stale)
		return answer(false)
	}
	advice, err := retention.Advise(g, project.Config, opts.Rebuild, opts.Tables)
	if err != nil {
		return err
	}
	var gaps []lineage.Gap
	for _, gap := range advice.Gaps {
		gaps = append(gaps, lineage.Gap(gap))
	}
	printIncomplete(a.stderr, gaps, "text", adviceCaveat)
	if gaps != nil && !f.incomplete {
		fmt.Fprintln(a.stderr, "No SQL was printed. Mend those, or add --incomplete.")
		return answer(false)
	}
	fmt.Fprintf(a.stdout, "-- This deletes data, so review it. It keeps all that the known jobs read when they run for %s or later.\n", f.runDate)
	for t := range advice.Tables {
		if opts.Tables == "" || glob.MatchTable(opts.Tables, t.FullName) {
			e.Table(t, g.Lookup(t.Name))
		}
	}
	return g.Err()
}
