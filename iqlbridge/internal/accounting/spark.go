package accounting

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// sparkShell runs statements, and hands over each line that they print. With
// keepGoing it carries on after one that fails, and returns what Spark said of those.
type sparkShell func(ctx context.Context, statements []string, keepGoing bool, line func(string) error) (complaints []string, err error)

// marker starts the lines that are answers. Spark may log to the same stream.
const marker = "bloodline:"

// spark is the tables of Spark's catalog. Each start of the shell is slow, so it describes all of them at once.
type spark struct {
	shell      sparkShell
	tables     map[string][]rowflow.Field
	complaints []string
}

func (*spark) engine() sqlgen.Engine { return sqlgen.Spark }
func (*spark) close() error          { return nil }

var describedColumn = regexp.MustCompile(`^([^\t#][^\t]*?) *\t([a-z][^\t]*?) *\t`)

func (s *spark) survey(ctx context.Context, tables map[string][]string) (err error) {
	names := slices.Sorted(maps.Keys(tables))
	var statements []string
	for i, name := range names {
		if quoted, err := tableName(sqlgen.Spark, name); err == nil { // find reports the others
			statements = append(statements, fmt.Sprintf("SELECT '%s%d'", marker, i), "DESCRIBE TABLE "+quoted)
		}
	}
	s.tables = map[string][]rowflow.Field{}
	current := ""
	s.complaints, err = s.shell(ctx, statements, true, func(line string) error {
		number, marked := strings.CutPrefix(line, marker)
		i, err := strconv.Atoi(number)
		parts := describedColumn.FindStringSubmatch(line)
		switch {
		case marked && err == nil && i >= 0 && i < len(names):
			current = names[i]
		case strings.HasPrefix(line, "#"): // the partition columns are listed again
			current = ""
		case parts != nil && current != "":
			s.tables[current] = append(s.tables[current], field(strings.ToLower(parts[1]), "", sqlgen.ParseType(parts[2])))
		}
		return nil
	})
	return err
}

func (s *spark) find(table string) error {
	if _, err := tableName(sqlgen.Spark, table); err != nil || s.tables[table] != nil {
		return err
	}
	_, name := splitName(table)
	if i := slices.IndexFunc(s.complaints, func(line string) bool { return strings.Contains(line, "`"+name+"`") }); i >= 0 {
		return fmt.Errorf("spark-sql cannot describe %s: %s", table, s.complaints[i])
	}
	return fmt.Errorf("spark-sql cannot describe %s%s", table, quoteComplaints(s.complaints))
}

func (s *spark) describe(_ context.Context, table *catalog.Table) (*rowflow.Table, error) {
	if err := s.find(table.Name); err != nil {
		return nil, err
	}
	return tableOn(sqlgen.Spark, table.Name, s.tables[table.Name])
}

// run has each row printed as one word, since the shell prints tabs, line ends and NULL as they are.
func (s *spark) run(ctx context.Context, script sqlgen.Script, each func(int, []sql.NullString) error) error {
	statements := slices.Clone(script.Setup)
	for i, query := range script.Queries {
		statements = append(statements, fmt.Sprintf("SELECT concat('%s%d:', hex(to_json(array(*)))) FROM (\n%s\n) answer", marker, i, query))
	}
	finished := false
	complaints, err := s.shell(ctx, append(statements, "SELECT '"+marker+"end'"), false, func(line string) error {
		answer, marked := strings.CutPrefix(line, marker)
		finished = finished || marked && answer == "end"
		if !marked || finished {
			return nil
		}
		i, row, err := decodeAnswer(answer)
		if err != nil || i < 0 || i >= len(script.Queries) {
			return fmt.Errorf("spark-sql printed an answer that cannot be read: %.80s", line)
		}
		return each(i, row)
	})
	if err == nil && !finished {
		return fmt.Errorf("spark-sql stopped before its last answer%s", quoteComplaints(complaints))
	}
	return err
}

func decodeAnswer(answer string) (int, []sql.NullString, error) {
	number, digits, _ := strings.Cut(answer, ":")
	i, numberErr := strconv.Atoi(number)
	text, hexErr := hex.DecodeString(digits)
	var values []*string
	if err := errors.Join(numberErr, hexErr, json.Unmarshal(text, &values)); err != nil {
		return 0, nil, err
	}
	row := make([]sql.NullString, len(values))
	for j, value := range values {
		if value != nil {
			row[j] = sql.NullString{String: *value, Valid: true}
		}
	}
	return i, row, nil
}

func quoteComplaints(lines []string) string {
	const most = 5
	if len(lines) == 0 {
		return ""
	}
	return "; it said:\n  " + strings.Join(lines[:min(len(lines), most)], "\n  ")
}

// sparkProgram runs statements through the user's own spark-sql.
func sparkProgram(command []string) sparkShell {
	return func(ctx context.Context, statements []string, keepGoing bool, line func(string) error) ([]string, error) {
		script, err := os.CreateTemp("", "bloodline-*.sql")
		if err != nil {
			return nil, err
		}
		defer os.Remove(script.Name())
		_, err = script.WriteString(strings.Join(statements, ";\n") + ";\n")
		if err := errors.Join(err, script.Close()); err != nil {
			return nil, err
		}
		cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:],
			[]string{"--hiveconf", "hive.cli.errors.ignore=" + strconv.FormatBool(keepGoing), "-f", script.Name()})...)
		cmd.WaitDelay = 5 * time.Second
		log, err := runProgram(cmd, line)
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			err = fmt.Errorf("%s failed (%w)%s", command[0], exit, quoteComplaints(complaintsIn(log)))
		}
		return complaintsIn(log), err
	}
}

// runProgram returns what a program wrote to its standard error.
func runProgram(cmd *exec.Cmd, line func(string) error) (string, error) {
	var log strings.Builder
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", fmt.Errorf("starting Spark: %w; name the program with --spark-sql", err)
	}
	const longestLine = 1 << 30
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, longestLine)
	for err == nil && lines.Scan() {
		err = line(lines.Text())
	}
	err = errors.Join(err, lines.Err())
	if err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait() // the first failure is the one to report
		return "", err
	}
	err = cmd.Wait()
	return log.String(), err
}

var complaint = regexp.MustCompile(`^\[[A-Z_.]+\] |^Error|^Exception|^Caused by|^[\w.]+Exception`)

// complaintsIn picks the errors out of Spark's log, or else its last lines.
func complaintsIn(log string) []string {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' })
	if found := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !complaint.MatchString(line) }); len(found) > 0 {
		return slices.Compact(found)
	}
	return lines[max(0, len(lines)-3):]
}
