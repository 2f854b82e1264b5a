package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file follows the rows that clients print, through pipes and from file to file:
//
//	hive -e 'SELECT tel FROM users' | sed 's/\t/,/g' > tels.csv
//	hdfs dfs -put tels.csv /lake/tels/

// result is the rows that one call of a client prints.
type result struct {
	connection *host.Connection
	// runs are the positions, among all that have been found, of the files that the call runs.
	runs []int
	// cutUp is true once a program has handled them that may move values between columns.
	cutUp bool
}

// results is where the rows of each call are.
type results struct {
	// printed are on their way to the standard output. Those from taken on belong to the present command.
	printed []result
	taken   int
	// saved holds the results in each file, by its path.
	saved map[string][]result
}

var (
	// keepColumns leave each value in its column, and lookOnly print nothing of a file's rows.
	keepColumns = strings.Fields("cat tee sed tr grep egrep head tail sort uniq iconv dos2unix gzip gunzip zcat bzip2")
	lookOnly    = strings.Fields("wc ls du stat test [ rm touch chmod chown md5sum echo printf dirname basename")
	logFile     = dialect.NewPattern(`(?i)^/dev/|\.(?:log|err)$|\$\{(?:\w*_)?log(?:_?(?:file|path|name))?\}$`)
)

// takeResults makes the results that are printed from now on those of a new command, until restore is called.
func (r *results) takeResults() (restore func()) {
	outer := r.taken
	r.taken = len(r.printed)
	return func() { r.taken = outer }
}

// noteResult notes a call of a client, before which some runs had been found.
func (c *script) noteResult(s *session, runs int) {
	r := result{connection: &s.Connection}
	for i := runs; i < len(c.found.Runs); i++ {
		r.runs = append(r.runs, i)
	}
	if s.output != "" {
		c.save(s.output, r)
	} else {
		c.printed = append(c.printed, r)
	}
	// A path that is nothing but variables counts once some SQL names it.
	for file, list := range c.saved {
		if !c.isFixed(file) && slices.ContainsFunc(s.scripts, func(sql text.Text) bool { return strings.Contains(sql.S, file) }) {
			c.send(file, list)
		}
	}
}

// passResults follows results through a command that is no client.
func (c *script) passResults(cmd command) {
	if len(c.saved) == 0 && len(c.printed) == 0 || slices.Contains(lookOnly, cmd.name) {
		return
	}
	operands := operandsOf(cmd)
	if cmd.name == "tee" {
		for _, file := range operands {
			c.save(file.S, c.printed[c.taken:]...)
		}
		return
	}
	copies := cmd.name == "cp" || cmd.name == "mv" || uploads(cmd)
	for i, file := range operands {
		if !copies {
			c.printed = append(c.printed, c.saved[file.S]...)
		} else if last := len(operands) - 1; i < last {
			c.save(operands[last].S, c.saved[file.S]...)
		}
	}
	if copies && slices.ContainsFunc(cmd.args, func(arg text.Text) bool { return arg.S == "-" }) && len(operands) > 0 {
		c.redirectResults(operands[len(operands)-1].S)
	}
	if !slices.Contains(keepColumns, cmd.name) {
		for i := c.taken; i < len(c.printed); i++ {
			c.printed[i].cutUp = true
		}
	}
}

// redirectResults sends what the present command prints to a file.
func (c *script) redirectResults(file string) {
	c.save(file, c.printed[c.taken:]...)
	c.printed = c.printed[:c.taken]
}

func (c *script) save(file string, list ...result) {
	if len(list) == 0 || logFile.Matches(c.env.Show(file)) {
		return
	}
	c.env.Spend(len(list) * len(file))
	c.saved[file] = append(c.saved[file], list...)
	if c.isFixed(file) {
		c.send(file, list)
	}
}

// isFixed reports whether a path has any part that is not a variable.
func (c *script) isFixed(file string) bool {
	shown := c.env.Show(file)
	hasName := func(segment string) bool { return !location.IsWild(segment) }
	return slices.ContainsFunc(location.Parse(shown).Segments, hasName) || path.Ext(shown) != ""
}

// send makes a file an output of the SQL behind some results.
func (c *script) send(file string, list []result) {
	for _, r := range list {
		output := ast.Output{Path: c.env.Show(file)}
		if r.cutUp {
			output.Layout = location.Opaque
		}
		if slices.Contains(r.connection.Outputs, output) {
			continue
		}
		r.connection.Outputs = append(r.connection.Outputs, output)
		for _, i := range r.runs {
			c.found.Runs[i].Outputs = append(c.found.Runs[i].Outputs, output)
		}
	}
}
