package ast

import (
	"errors"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

// ErrNotFollowed is the cause for a link whose files, if it leads to any, are read elsewhere.
var ErrNotFollowed = errors.New("it is not followed")

// Unread is the script of a file that cannot be read at all. It leaves a gap if the file may hold SQL.
func Unread(name string, cause error) *Script {
	script := &Script{File: source.NewFile(name, "")}
	d := source.Diagnostic{
		Severity: source.Error, Code: source.CodeUnreadable, Message: "cannot read this file: " + cause.Error(),
		Help: "fix it, or list it under exclude in bloodline.yaml",
	}
	switch {
	case errors.Is(cause, ErrNotFollowed):
		d.Severity, d.Message = source.Warning, cause.Error()
	case errors.Is(cause, textfile.ErrBinary):
		d.Message = cause.Error()
	case errors.Is(cause, textfile.ErrTooLarge):
		d.Code, d.Message, d.Help = source.CodeLimit, cause.Error(), "split it, or list it under exclude in bloodline.yaml; for a dump, use mysqldump --no-data"
		fallthrough
	default:
		script.Units = []*Unit{{Statements: []Statement{&Failed{Code: d.Code, Message: d.Message, AnyTable: true}}}}
	}
	script.Diagnostics = []source.Diagnostic{script.File.Locate(d)}
	return script
}
