package explorer

import "github.com/bloodline-sql/bloodline/internal/base/source"

// remedy is what holds for every diagnostic of a code, as docs/diagnostics.md has it.
type remedy struct{ meaning, fix string }

const codeExampleValue = "example-value"

func remedyFor(code string) remedy {
	if r, known := remedies[code]; known {
		return r
	}
	return remedy{fix: "Correct each place as its finding says."}
}

var remedies = map[string]remedy{
	source.CodeSyntax: {
		meaning: "The statement could not be read, so it has no lineage.",
		fix:     "Correct it, set the file's dialect under overrides, or list the file under exclude.",
	},
	source.CodeUnsupported: {
		meaning: "The statement uses something that is not analysed, so it has no lineage.",
		fix:     "Rewrite it, or list the file under exclude if it never runs.",
	},
	source.CodeInternal: {
		meaning: "A fault in Bloodline stopped the analysis of the statement.",
		fix:     "Please report it, with the statement.",
	},
	source.CodeLimit: {
		meaning: "The statement is too large or too deep, or a variable refers to itself.",
		fix:     "Split the statement, or correct the variable.",
	},
	source.CodeUnknownTable: {
		meaning: "The table has no DDL under this name, so its stars and unqualified columns are guessed.",
		fix:     "Where its DDL exists but names no database, set its database under overrides. Otherwise add its CREATE TABLE, or a metastore export under schemas.",
	},
	source.CodeUnknownColumn: {
		meaning: "No table in reach has the column, so its edges are missing.",
		fix:     "Correct the name, or bring the table's DDL up to date.",
	},
	source.CodeAmbiguousColumn: {
		meaning: "Several tables could supply the column, so all are linked, as guesses.",
		fix:     "Qualify the column, or add DDL for those tables.",
	},
	source.CodeColumnCount: {
		meaning: "The query and its target differ in their number of columns.",
		fix:     "Bring the query and the DDL into line.",
	},
	source.CodeUnboundVariable: {
		meaning: "The variable has no value, so the names and dates in which it stands are unknown.",
		fix:     "Give it a value, or a run_date pattern, under vars. Where files differ, give each its own under overrides.",
	},
	codeExampleValue: {
		meaning: "The variable has only the value of a usage example, so what rests on it is a guess.",
		fix:     "Give it a value under vars. Where files differ, give each its own under overrides.",
	},
	"conflicting-value": {
		meaning: "The configuration and a script give a variable different values, so the file is read with each.",
		fix:     "Take it out of vars, give it only to other files under overrides, or correct the script.",
	},
	source.CodeDynamicSQL: {
		meaning: "Part of the job is only known when it runs, so its lineage may be missing.",
		fix:     "Bind the variable, or add the file or definition, that the finding names. Or exclude its file, and list the engine's log under query_logs.",
	},
	source.CodeUnreadable: {
		meaning: "The file could not be read as text, or is an export of an unknown form.",
		fix:     "Check its permissions, encoding and fields, or list it under exclude.",
	},
	"unrecognised-sql": {
		meaning: "A string in a script looks like SQL but cannot be read, so the tables that it names may have more lineage.",
		fix:     "Correct it, or set the file's dialect under overrides. If it is for another engine, list the file under exclude.",
	},
	"not-read": {
		meaning: "A file that is not analysed names a known table, and may read or write it.",
		fix:     "List the file under exclude if it never runs.",
	},
	"conflicting-definition": {
		meaning: "Two definitions of one table disagree, and only one of them is used.",
		fix:     "Remove one, or list the folder under migrations if they apply in order.",
	},
	"unknown-reference": {
		meaning: "A dbt project names a model, a source or a column that it does not have.",
		fix:     "Correct the name, or run dbt deps if a package has it.",
	},
	"unknown-macro": {
		meaning: "A template calls a macro that its project does not have, which may be one of dbt's own.",
		fix:     "Correct the name, if it is wrong.",
	},
	"view-write": {
		meaning: "A statement writes to a view that does not plainly copy those columns.",
		fix:     "Write to the table.",
	},
	"opaque-script": {
		meaning: "TRANSFORM runs a script, so each output is taken to come from every input.",
		fix:     "Nothing is lost. For exact lineage, write the step in SQL.",
	},
	"quoted-name": {
		meaning: "Text in double quotes is read as a string, though a column has that name.",
		fix:     "Set the dialect.",
	},
	"dbt-not-compiled": {
		meaning: "The dbt model has no compiled SQL that is up to date.",
		fix:     "Run dbt compile, and scan again.",
	},
	"missing-semicolon": {
		meaning: "Two statements run together, and were read as two.",
		fix:     "Add the semicolon.",
	},
}
