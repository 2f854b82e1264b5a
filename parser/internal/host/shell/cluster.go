package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the commands that reach a table without SQL.

var (
	fileClients = dialect.NewPattern(`^(?:hdfs|hadoop|\$\{(?i:hadoop|hdfs)(?i:_?(?:cmd|bin))?\})$`)
	// Of the verbs that read files, some show them, some fetch them, and some copy them within the cluster.
	showingVerbs  = []string{"-cat", "-text"}
	fetchingVerbs = []string{"-get", "-getmerge", "-copyToLocal"}
	copyingVerbs  = []string{"-cp", "-mv", "distcp"}
	// uploadingVerbs bring local files into the cluster.
	uploadingVerbs = []string{"-put", "-copyFromLocal", "-moveFromLocal", "-appendToFile"}
	cloudClients   = []string{"aws", "gsutil", "ossutil"}
	cloudVerbs     = []string{"cp", "mv", "sync", "rsync"}
)

// uploads reports whether a command copies local files to the place that its last argument names.
func uploads(cmd command) bool {
	return slices.ContainsFunc(cmd.args, func(arg text.Text) bool {
		return fileClients.Matches(cmd.name) && slices.Contains(uploadingVerbs, arg.S) || slices.Contains(cloudClients, cmd.name) && slices.Contains(cloudVerbs, arg.S)
	})
}

// readFiles notes the folders that a command of Hadoop's reads or copies.
func (c *script) readFiles(cmd command) {
	if !fileClients.Matches(cmd.name) {
		return
	}
	at := slices.IndexFunc(cmd.args, func(arg text.Text) bool {
		return slices.Contains(slices.Concat(showingVerbs, fetchingVerbs, copyingVerbs, uploadingVerbs), arg.S)
	})
	if at < 0 {
		return
	}
	verb := cmd.args[at].S
	paths := slices.DeleteFunc(slices.Clone(cmd.args[at+1:]), func(arg text.Text) bool { return strings.HasPrefix(arg.S, "-") })
	var to transfer.End
	local := ""
	if last := len(paths) - 1; last > 0 && !slices.Contains(showingVerbs, verb) {
		if slices.Contains(fetchingVerbs, verb) {
			local = paths[last].S
		} else if transfer.IsFolder(c.found, paths[last].S) {
			to.Path = paths[last].S
		}
		paths = paths[:last]
	}
	for _, from := range paths {
		if uploads(cmd) && (to.Path == "" || c.savedIn(from.S) != nil) { // a result of this script has been sent there itself
			continue
		}
		if transfer.IsFolder(c.found, from.S) && path.Base(from.S) != "_SUCCESS" {
			rows := result{connection: &host.Connection{Dialect: dialect.Default.Name}}
			transfer.Copy(c.found, rows.connection, transfer.End{Path: from.S}, to, cmd.span)
			if local != "" {
				c.save(local, rows)
			} else if slices.Contains(showingVerbs, verb) {
				c.printed = append(c.printed, rows)
			}
		}
	}
}

// compiledProgram leaves a gap for the known tables among the arguments of a program in a jar.
func (c *script) compiledProgram(cmd command) {
	at := slices.IndexFunc(cmd.args, func(arg text.Text) bool { return path.Ext(arg.S) == ".jar" })
	if at < 0 || !jarRunners.Matches(cmd.name) {
		return
	}
	for _, arg := range cmd.args[at+1:] {
		if !host.LooksLikeSQL(arg.S) {
			c.found.Mention(arg, host.Qualified, "an argument of a program that is not read")
		}
	}
}

var jarRunners = dialect.NewPattern(`(?i)^(?:java|hadoop|yarn|flink)$|spark.*submit`)
