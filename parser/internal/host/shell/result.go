package shell

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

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
	// looped are those that the loops round the present command read line by line.
	looped []result
	// inherited are those on the standard input of the shell that runs the present command, as under ssh.
	inherited []result
	// listed are the files and folders that the last ls or find was given.
	listed []string
	// descriptors gives the file that exec has opened under each number.
	descriptors map[string]string
	// pipes counts the pipes that have been given a path.
	pipes int
}

var logFile = dialect.NewPattern(`(?i)^/dev/|\.(?:log|err)$|\$\{(?:\w*_)?log(?:_?(?:file|path|name))?\}$`)

// takeResults makes the results that are printed from now on those of a new command, until restore is called.
func (r *results) takeResults() (restore func()) {
	outer := r.taken
	r.taken = len(r.printed)
	r.printed = append(r.printed, r.inherited...)
	return func() { r.taken = outer }
}

// inheritResults lets each command of another shell read the results that are piped to it, until restore is called.
func (r *results) inheritResults() (restore func()) {
	outer := r.inherited
	r.inherited, r.printed = slices.Clone(r.printed[r.taken:]), r.printed[:r.taken]
	return func() { r.inherited = outer }
}

// loopOver lets any file that a loop writes hold the results that it reads, until restore is called.
func (c *script) loopOver(loop *syntax.Stmt) (restore func()) {
	outer := c.looped
	c.input(loop, nil)
	c.looped = slices.Concat(outer, cutUp(c.printed[c.taken:]))
	return func() { c.looped = outer }
}

func cutUp(list []result) []result {
	list = slices.Clone(list)
	for i := range list {
		list[i].cutUp = true
	}
	return list
}

// feedResults gives a path to the results that a client gets on its standard input, so that its loads can read them there.
func (c *script) feedResults(s *session) {
	if len(c.printed) == c.taken {
		return
	}
	c.pipes++
	s.Input = "/pipes/" + c.found.File() + "/" + strconv.Itoa(c.pipes)
	c.redirectResults(s.Input)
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
	if file := c.descriptors["1"]; file != "" && c.substituting == 0 {
		c.save(file, r)
	}
	// A log, or a path that is nothing but variables, counts once some SQL names it.
	for file, list := range c.saved {
		if slices.ContainsFunc(s.scripts, func(sql text.Text) bool { return strings.Contains(sql.S, file) }) {
			c.send(file, list)
		}
	}
}

// redirectResults sends what the present command prints to a file.
func (c *script) redirectResults(file string) {
	c.save(file, slices.Concat(c.printed[c.taken:], c.looped)...)
	c.printed = c.printed[:c.taken]
}

func (c *script) save(file string, list ...result) {
	if len(list) == 0 || file == "/dev/null" {
		return
	}
	c.env.Spend(len(list) * len(file))
	for _, r := range list {
		isSame := func(old result) bool { return old.connection == r.connection && old.cutUp == r.cutUp }
		if !slices.ContainsFunc(c.saved[file], isSame) {
			c.saved[file] = append(c.saved[file], r)
		}
	}
	if c.isFixed(file) && !logFile.Matches(c.env.Show(file)) {
		c.send(file, list)
	}
}

// savedIn gives the results in the savedFiles of a name.
func (c *script) savedIn(name string) (list []result) {
	for _, file := range c.savedFiles(name) {
		list = append(list, c.saved[file]...)
	}
	return list
}

// savedFiles lists, of the files that hold results, the one of a name, those in a folder, or those that a glob matches.
func (c *script) savedFiles(name string) []string {
	if name == "" {
		return nil
	}
	c.env.Spend(len(c.saved))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.saved)), func(file string) bool {
		matches, _ := path.Match(name, file)
		return !matches && file != name && !strings.HasPrefix(file, strings.TrimSuffix(name, "/")+"/")
	})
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
