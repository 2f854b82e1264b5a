package dbt

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
)

// This file finds what a project names and does not have, for which dbt would stop.

// onlyMacros are common packages that have no models or sources.
var onlyMacros = strings.Fields("dbt_utils dbt_date dbt_expectations codegen audit_helper dbt_external_tables fivetran_utils spark_utils")

// mayHaveNodes reports whether an entry of packages.yml is of a package that is not at hand and may have models or sources.
func (p *project) mayHaveNodes(entry value) bool {
	if textAt(entry, "local") != "" {
		return p.yamlIfThere(path.Join(textAt(entry, "local"), dbtproject.FileName)) == nil
	}
	address := strings.TrimSuffix(textAt(entry, "package")+textAt(entry, "git"), ".git")
	name := strings.ReplaceAll(path.Base(address), "-", "_")
	return p.packageNamed(name) == nil && !slices.Contains(onlyMacros, name)
}

// isRecordedElsewhere reports whether a record of the manifest, which may be nil, is of a package that is not at hand.
func (p *project) isRecordedElsewhere(record *records.Record) bool {
	return record != nil && p.packageNamed(record.String("packagename")) == nil
}

// lackNode notes that a ref() or a source() finds nothing. A test that does so is only passed over.
func (c *context) lackNode(message string) {
	severity := source.Warning
	if c.lacksPackages {
		severity, message = source.Note, message+", unless a package that is not installed has it"
	}
	if c.node != nil && c.node.kind != test {
		c.lack(ast.Lack{Code: source.CodeUnknownReference, Severity: severity, Message: message})
	}
}

// lackMacro notes a call of a name that no macro has. dbt and its adapters have many that are not known here.
func (c *context) lackMacro(name string) {
	c.lack(ast.Lack{Code: source.CodeUnknownMacro, Severity: source.Note, Message: fmt.Sprintf("the project has no macro %q", name)})
}

func (c *context) lack(lack ast.Lack) {
	isNoted := slices.ContainsFunc(c.lacks, func(known ast.Lack) bool { return known.Message == lack.Message })
	hasHole := strings.Contains(lack.Message, `\U`) // as it is once quoted
	if !isNoted && !hasHole {
		lack.Span = source.Span{Start: int32(c.Start), End: int32(c.End)}
		c.lacks = append(c.lacks, lack)
	}
}

// doubtLacks is for a template that may go several ways, of which dbt takes one.
func (c *context) doubtLacks() {
	for i := range c.lacks {
		c.lacks[i].Severity = source.Note
	}
}
