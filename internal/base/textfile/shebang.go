package textfile

import (
	"path"
	"slices"
	"strings"
)

// IsShellScript reports whether a text starts with a line such as #!/bin/bash.
func IsShellScript(text string) bool {
	line, ok := strings.CutPrefix(text, "#!")
	line, _, _ = strings.Cut(line, "\n")
	return ok && slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "ksh", "dash", "zsh"}, path.Base(word))
	})
}
