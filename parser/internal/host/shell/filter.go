package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file says what the programs that are no clients do with results.

var (
	// keepColumns leave each value in its column, and lookOnly print nothing of a file's rows.
	keepColumns = strings.Fields("cat tee sed tr grep egrep head tail sort uniq iconv dos2unix gzip gunzip zcat bzip2 bunzip2 xz unxz dd split")
	lookOnly    = strings.Fields("wc ls du stat test [ rm mkdir rmdir cd touch chmod chown md5sum echo printf dirname basename")
	copiers     = strings.Fields("cp mv ln scp rsync")
	// packed gives the ending that each program adds to a file's name, or takes away.
	packed = map[string]string{"gzip": ".gz", "gunzip": ".gz", "bzip2": ".bz2", "bunzip2": ".bz2", "xz": ".xz", "unxz": ".xz"}

	backReference = dialect.NewPattern(`\\[1-9]`)
	awkOutput     = dialect.NewPattern(`>\s*"([^"]+)"`)
	remoteHost    = dialect.NewPattern(`^[^/:]+:(?:[^/]|/[^/])`)
	settingsFile  = dialect.NewPattern(`\.(?:conf|cfg|ini|properties|ya?ml|jar|keytab)$`)
)

// passResults follows results through a command that is no client.
func (c *script) passResults(cmd command) {
	if cmd.name == "ls" || cmd.name == "find" {
		c.listed = listedBy(cmd)
	}
	if len(c.saved) == 0 && len(c.printed) == 0 || slices.Contains(lookOnly, cmd.name) || importerOf(cmd.name) != nil {
		return
	}
	if how, paths := movedFiles(cmd); how == uploads {
		c.copyResults(paths)
		return
	}
	operands := operandsOf(cmd)
	if slices.Contains(copiers, cmd.name) {
		if len(operands) > 0 && (cmd.name == "cp" || cmd.name == "mv") && slices.ContainsFunc(cmd.args, func(arg text.Text) bool { return arg.S == "-t" }) {
			operands = append(operands[1:], operands[0]) // the target comes first
		}
		c.copyResults(operands)
		return
	}
	var others []string
	for _, operand := range operands {
		file := strings.TrimPrefix(operand.S, "if=")
		held := c.savedIn(file)
		if len(held) == 0 || cmd.name == "tee" {
			others = append(others, file)
			continue
		}
		c.printed = append(c.printed, held...)
		c.changeInPlace(cmd, file, held)
	}
	if movesValues(cmd) {
		copy(c.printed[c.taken:], cutUp(c.printed[c.taken:]))
	}
	for _, file := range filesWritten(cmd, others) {
		c.save(file, c.printed[c.taken:]...)
	}
}

// handlesFiles reports whether a program is one that is known to copy or filter files.
func handlesFiles(name string) bool {
	return slices.Contains(keepColumns, name) || slices.Contains(copiers, name) || slices.Contains(cloudClients, name) || fileClients.Matches(name) || name == "awk"
}

// copyResults follows results to the place that the last operand names.
func (c *script) copyResults(operands []text.Text) {
	if len(operands) == 0 {
		return
	}
	last := len(operands) - 1
	target := operands[last].S
	if remoteHost.Matches(target) {
		_, target, _ = strings.Cut(target, ":")
	}
	for _, file := range operands[:last] {
		c.save(target, c.savedIn(file.S)...)
	}
	// What is piped in is the data itself, or under xargs the names of its files.
	c.save(target, c.printed[c.taken:]...)
}

// changeInPlace follows a program that packs, unpacks or edits a file where it lies.
func (c *script) changeInPlace(cmd command, file string, held []result) {
	ending := packed[cmd.name]
	edits := slices.ContainsFunc(cmd.args, func(arg text.Text) bool { return strings.HasPrefix(arg.S, "-i") })
	switch {
	case ending != "" && path.Ext(file) == ending:
		c.save(strings.TrimSuffix(file, ending), held...)
	case ending != "":
		c.save(file+ending, held...)
	case edits && movesValues(cmd):
		c.save(file, cutUp(held)...)
	}
}

// movesValues reports whether a program may move values between columns.
func movesValues(cmd command) bool {
	return !slices.Contains(keepColumns, cmd.name) || slices.ContainsFunc(cmd.args, func(arg text.Text) bool {
		return cmd.name == "sed" && backReference.Matches(arg.S) || cmd.name == "uniq" && arg.S == "-c"
	})
}

// filesWritten picks the operands that a program may write its input to. For one that is not known, that is any path.
func filesWritten(cmd command, operands []string) (files []string) {
	for _, operand := range operands {
		at := slices.IndexFunc(cmd.args, func(arg text.Text) bool { return arg.S == operand })
		isPath := strings.Contains(operand, "/") && !strings.ContainsAny(operand, " \n") && !strings.Contains(operand, "://")
		switch {
		case cmd.name == "tee", at > 0 && cmd.args[at-1].S == "-o" && !strings.HasSuffix(cmd.name, "grep"):
			files = append(files, operand)
		case cmd.name == "dd" && strings.HasPrefix(operand, "of="):
			files = append(files, strings.TrimPrefix(operand, "of="))
		case cmd.name == "split" && at == len(cmd.args)-1:
			files = append(files, operand+"*")
		case strings.HasSuffix(cmd.name, "awk"):
			for _, match := range awkOutput().FindAllStringSubmatch(operand, -1) {
				files = append(files, match[1])
			}
		case slices.Contains(keepColumns, cmd.name), fileClients.Matches(cmd.name), cmd.name == "find":
		case isPath && !isScript(operand) && !settingsFile.Matches(operand):
			files = append(files, operand)
		}
	}
	return files
}
