package accounting

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
)

// rejects writes each ledger's dropped rows to a CSV file of its own.
type rejects struct {
	dir   string
	taken map[string]bool
	files []*rejectsFile
}

// rejectsFile is written under another name until the run has succeeded.
type rejectsFile struct {
	path   string
	header []string
	file   *os.File
	rows   *report.CSV
}

// checkRejectsFolder refuses the folder of the data, whose files have the same names.
func checkRejectsFolder(dir, data string) error {
	folder, folderErr := os.Stat(dir)
	holder, holderErr := os.Stat(data)
	if holderErr == nil && !holder.IsDir() && strings.EqualFold(filepath.Ext(data), ".csv") {
		holder, holderErr = os.Stat(filepath.Dir(data))
	}
	if folderErr == nil && holderErr == nil && os.SameFile(folder, holder) {
		return fmt.Errorf("--rejects %s: this is where the data is, which is only ever read; choose another folder", dir)
	}
	return nil
}

var unsafeInFileName = regexp.MustCompile(`^\.|[^\pL\d_.-]`)

func (r *rejects) query(b *batch, s *rowflow.Source, fates rowflow.Fates) query {
	e, columns := b.Program.Engine, map[string]bool{}
	name := claimName(r.taken, unsafeInFileName.ReplaceAllString(s.Table, "_"))
	out := &rejectsFile{path: filepath.Join(r.dir, name+".csv")}
	for _, column := range append(fieldNames(s.Fields), "dropped_at", "dropped_by", "dropped_because") {
		out.header = append(out.header, claimName(columns, column))
	}
	r.files, fates.Rows.Stored = append(r.files, out), fates.Rows.Stored || !fates.Streams
	return query{
		about: []string{"The dropped rows of " + s.Table + ", each with its step."},
		sql: fmt.Sprintf("SELECT %s FROM %s WHERE NOT %s%s ORDER BY step, %s",
			strings.Join(append([]string{stepOf(fates.Fate) + " AS step"}, asStored(e, s.Fields)...), ", "), fates.Rows.Name, fates.Fate, isUsed, s.Key()),
		read: func(c *cells) error {
			step := b.Steps[c.count()-1]
			var row []string
			for range s.Fields {
				row = append(row, c.next().String)
			}
			if !step.Scope {
				out.rows.Row(append(row, step.File.Name+":"+strconv.Itoa(step.Line()), string(step.Kind), step.Reason)...)
			}
			return nil
		},
	}
}

func (r *rejects) open() error {
	if len(r.files) == 0 {
		return nil
	}
	if err := os.MkdirAll(r.dir, 0o777); err != nil {
		return fmt.Errorf("--rejects: %w", err)
	}
	for _, out := range r.files {
		var err error
		out.file, err = os.CreateTemp(r.dir, ".rejects-*")
		if err != nil {
			return fmt.Errorf("--rejects: %w", err)
		}
		out.rows = report.NewCSV(out.file)
		out.rows.Row(out.header...)
	}
	return nil
}

// close keeps the files if the run did not fail.
func (r *rejects) close(failure error) error {
	for _, out := range r.files {
		if out.file != nil {
			failure = errors.Join(failure, out.rows.Close(), out.file.Close())
		}
	}
	for _, out := range r.files {
		if failure == nil {
			failure = os.Rename(out.file.Name(), out.path)
		}
		if failure != nil && out.file != nil {
			failure = errors.Join(failure, os.Remove(out.file.Name()))
		}
	}
	return failure
}
