package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file follows the SQL, and the names of files, that xargs hands to a command.

// listedBy gives the files that an ls or a find may print, each as a path or a glob.
func listedBy(cmd command) (files []string) {
	for _, arg := range cmd.args {
		switch {
		case !strings.HasPrefix(arg.S, "-"):
			files = append(files, arg.S)
		case cmd.name == "find": // its tests follow
			return files
		}
	}
	return files
}

// runOnSQL runs the command of an xargs on the SQL that is piped to it. It returns false if there is none.
func (c *script) runOnSQL(cmd command) bool {
	placeholder, words := xargsCommand(cmd.args)
	if len(words) == 0 || cmd.input == nil || !isSQL(cmd.input.S) || clientOf(c.nameOf(words[0].S)) == nil {
		return false
	}
	isWholeWord := func(word text.Text) bool { return word.S == placeholder }
	words = slices.Clone(words)
	switch at := slices.IndexFunc(words, isWholeWord); {
	case placeholder == "":
		words = append(words, *cmd.input)
	case at >= 0:
		words[at] = *cmd.input
	default: // it is a part of a longer statement
		return false
	}
	c.run(words, nil, cmd.span)
	return true
}

// runOnFiles runs the command of an xargs on each file of data that it may be given. It returns false if there are none.
func (c *script) runOnFiles(cmd command) bool {
	placeholder, words := xargsCommand(cmd.args)
	if len(words) == 0 || cmd.input == nil {
		return false
	}
	files := slices.DeleteFunc(c.namesIn(*cmd.input), func(file string) bool { return host.IsSQLFile(file) || isScript(file) })
	name := c.nameOf(words[0].S)
	if len(files) == 0 && handlesFiles(name) {
		files = slices.Sorted(maps.Keys(c.saved))
	}
	if len(files) == 0 || !handlesFiles(name) && !slices.ContainsFunc(words, readsData) {
		return false
	}
	for _, file := range files {
		c.env.Spend(len(words))
		c.run(withFile(words, placeholder, file), nil, cmd.span)
	}
	return true
}

// xargsCommand splits off the options of xargs. The placeholder is "" if names go at the end.
func xargsCommand(args []text.Text) (placeholder string, words []text.Text) {
	for len(args) > 0 && strings.HasPrefix(args[0].S, "-") {
		option := args[0].S
		args = args[1:]
		switch {
		case option == "-i", option == "--replace":
			placeholder = "{}"
		case len(option) == 2 && strings.ContainsAny(option, "IJLnPsdEa") && len(args) > 0:
			if option == "-I" || option == "-J" {
				placeholder = args[0].S
			}
			args = args[1:]
		case strings.HasPrefix(option, "-I"), strings.HasPrefix(option, "-i"):
			placeholder = option[2:]
		case strings.HasPrefix(option, "--replace="):
			placeholder = strings.TrimPrefix(option, "--replace=")
		}
	}
	return placeholder, args
}

// namesIn gives the paths in a text or, if it is the output of a program, those that were last listed.
func (c *script) namesIn(input text.Text) []string {
	if strings.Contains(c.env.Show(input.S), "output of ") {
		var files []string
		for _, listed := range c.listed {
			files = append(files, c.savedFiles(listed)...)
			if len(c.savedIn(listed)) == 0 { // another script's
				files = append(files, listed)
			}
		}
		return files
	}
	return slices.DeleteFunc(strings.Fields(input.S), func(word string) bool { return !strings.Contains(word, "/") && path.Ext(word) == "" })
}

// readsData reports whether a word of a command shows that it loads or uploads a file.
func readsData(word text.Text) bool {
	return importerOf(word.S) != nil || host.ContainsAny(strings.ToLower(word.S), "load data", "copy ", "-put", "cat ", "cp ", "mv ")
}

// withFile puts a file in a command. In a path that only ends in the placeholder, as in /out/{}, any name may stand there.
func withFile(words []text.Text, placeholder, file string) []text.Text {
	if placeholder == "" {
		return append(slices.Clip(words), text.At(file, words[0].Whole()))
	}
	filled := make([]text.Text, len(words))
	for i, word := range words {
		word = word.Replace("/"+placeholder, text.At("/*", word.Whole()), -1)
		filled[i] = word.Replace(placeholder, text.At(file, word.Whole()), -1)
	}
	return filled
}
