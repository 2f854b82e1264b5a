package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

// rowFlags are the flags of the commands that follow rows.
type rowFlags struct {
	*sqlFlags
	data, target, sparkSQL string
	sparkArgs              []string
	engine, emit           *choice
}

func addRowFlags(cmd *cobra.Command) *rowFlags {
	f := &rowFlags{sqlFlags: addSQLFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "read rows from `DATA`: a folder of CSV files, a SQLite file or a postgres:// URL")
	flags.StringVar(&f.target, "target", "", "follow rows through all the files to `TABLE`")
	f.engine = choiceFlag(cmd, "engine", "", "run on this engine (default: the one behind --data)", "sqlite", "postgres", "spark")
	f.emit = choiceFlag(cmd, "emit", "", "print the SQL for this engine, and run nothing", "sqlite", "postgres", "spark", "hive")
	flags.StringVar(&f.sparkSQL, "spark-sql", "", "the `PROGRAM` of --engine spark (default: spark-sql, on the PATH or in $SPARK_HOME/bin)")
	flags.StringArrayVar(&f.sparkArgs, "spark-arg", nil, "pass `ARG` on to spark-sql (repeatable)")
	return f
}

// spark checks the choice of engine, and gives the command that runs Spark, or nil.
func (f *rowFlags) spark() ([]string, error) {
	isURL := strings.Contains(f.data, "://")
	switch engine := f.engine.value; {
	case engine != "spark" && (f.sparkSQL != "" || f.sparkArgs != nil):
		return nil, errors.New("--spark-sql and --spark-arg go with --engine spark")
	case engine == "postgres" && !isURL:
		return nil, errors.New("--engine postgres needs a postgres:// URL as --data")
	case engine == "sqlite" && (isURL || f.data == ""):
		return nil, errors.New("--engine sqlite needs a folder of CSV files or a SQLite file as --data")
	case engine != "spark":
		return nil, nil
	case f.sparkSQL != "":
		return append([]string{f.sparkSQL}, f.sparkArgs...), nil
	}
	program := "spark-sql"
	if _, err := exec.LookPath(program); err != nil && os.Getenv("SPARK_HOME") != "" {
		program = filepath.Join(os.Getenv("SPARK_HOME"), "bin", program)
	}
	return append([]string{program}, f.sparkArgs...), nil
}

// isTableName tells a table from a file that is not there.
func isTableName(arg string) bool {
	_, err := os.Stat(arg)
	return err != nil && arg != stdinName && !strings.ContainsAny(arg, `/\`) && !load.Handles(arg)
}

// rowInput is the jobs of a command line, with those of the project that bear on them.
type rowInput struct {
	*sqlInput
	jobs   []iqlbridge.Job
	target string
	spark  []string
}

// readJobs takes files, or one table of the project's graph.
func (a *app) readJobs(cmd *cobra.Command, f *rowFlags, args []string) (in *rowInput, err error) {
	if cmd.Flags().Changed("data") && f.data == "" {
		return nil, errors.New("--data is empty; give a folder of CSV files, a SQLite file or a postgres:// URL")
	}
	in = &rowInput{target: f.target}
	in.spark, err = f.spark()
	if err != nil {
		return nil, err
	}
	named := len(args) == 1 && f.target == "" && isTableName(args[0])
	if named {
		in.target, err = a.findWritten(args[0])
		if err != nil {
			return nil, err
		}
		args = nil
	}
	in.sqlInput, err = a.readSQL(f.sqlFlags, args)
	if err != nil {
		return nil, err
	}
	for i := range in.Files {
		in.add(&in.Files[i], false)
	}
	g, err := a.optionalGraph(in.project)
	if err != nil || g == nil {
		return in, err
	}
	tables := in.tablesRead()
	if named {
		tables = []string{in.target}
	}
	return in, in.addRelated(inner(g), tables, named || f.data != "" || in.spark != nil)
}

func (a *app) findWritten(name string) (string, error) {
	_, g, err := a.projectGraph()
	if err != nil {
		return "", fmt.Errorf("there is no file %s, and it cannot be looked up as a table: %w", name, err)
	}
	node, err := inner(g).Find(name)
	switch {
	case err != nil:
		return "", err
	case node.Column != "":
		return "", fmt.Errorf("%s is a column; name its table, %s", node, node.Table)
	}
	return node.Table, nil
}

func (in *rowInput) add(file *load.File, related bool) {
	in.jobs = append(in.jobs, iqlbridge.Job{Script: in.Parse(file), Options: in.Options(file.Name), Related: related})
}

func (in *rowInput) tablesRead() (tables []string) {
	for _, p := range in.Plans() {
		for _, statement := range load.Plans(p).Statements {
			for _, w := range statement.Writes {
				rel.Walk(w, func(n rel.Node) {
					if scan, ok := n.(*rel.TableScan); ok {
						tables = append(tables, scan.Table.Name)
					}
				})
			}
		}
	}
	return tables
}

// mostReaders bounds the search for a rejects table. A table that more jobs read is reference data.
const mostReaders = 200

// addRelated adds the other jobs that take rows from some tables and, with upstream, all those that lead to them.
func (in *rowInput) addRelated(g *graph.Graph, tables []string, upstream bool) error {
	needed := map[string]bool{}
	search := graph.NewSearch(tables...)
	for table := range search.Nodes {
		if readers := g.Readers(table); len(readers) <= mostReaders {
			for _, w := range readers {
				if w.Kind != rel.WriteQuery && !needed[w.File] {
					needed[w.File] = false
				}
			}
		}
		if !upstream {
			continue
		}
		for _, gap := range g.UnanalysedNaming(table) {
			needed[gap.File] = true
		}
		for _, w := range g.Writers(table) {
			needed[w.File] = true
			for _, read := range w.Tables {
				search.Add(read.Name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if slices.ContainsFunc(in.Files, func(f load.File) bool { return f.Name == name }) {
			continue
		}
		content, err := os.ReadFile(filepath.Join(in.project.Root, name))
		if err == nil {
			in.add(&load.File{Name: name, Content: content}, true)
		} else if needed[name] {
			return fmt.Errorf("%w; run 'bloodline scan' if the project has changed", unreadable(name, err))
		}
	}
	return nil
}

// printEmitted prints the SQL of --emit, or the faults that kept it from being written.
func (a *app) printEmitted(sql string, err error) error {
	if fault, ok := errors.AsType[*iqlbridge.Error](err); ok {
		report.Diagnostics(a.stderr, fault.Diagnostics)
		return errNo
	} else if err != nil {
		return err
	}
	_, err = io.WriteString(a.stdout, sql)
	return err
}

// concludeRows prints the notes and the diagnostics, unless the JSON holds them.
func (a *app) concludeRows(notes []string, diagnostics []source.Diagnostic, format *choice) error {
	if format.value != "json" {
		_ = a.stdout.Flush() // so that they follow the answer; Main reports a failure
		for _, note := range notes {
			fmt.Fprintln(a.stderr, "note:", report.Plain(note))
		}
	}
	return a.conclude(diagnostics, format)
}
