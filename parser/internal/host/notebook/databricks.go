package notebook

import (
	"path"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// commentLanguages gives the language of a source file by the way that it starts a comment.
var commentLanguages = map[string]language{"#": pythonCode, "--": sqlCode, "//": scalaCode}

// databricksComment gives the way that a notebook which Databricks has saved as source starts a comment.
func databricksComment(s string) (comment string, ok bool) {
	comment, _, ok = strings.Cut(s[:min(len(s), 40)], " Databricks notebook source")
	_, known := commentLanguages[comment]
	return comment, ok && known
}

func isDatabricks(s string) bool {
	_, ok := databricksComment(s)
	return ok
}

func (r *reader) readDatabricks(file text.Text) {
	comment, _ := databricksComment(file.S)
	own := commentLanguages[comment]
	if strings.EqualFold(path.Ext(r.found.File()), ".r") {
		own = other
	}
	r.databricks = true
	var cell text.Builder
	hasCode := false
	for at := lex.LineEnd(file.S, 0); at < len(file.S); at++ {
		end := lex.LineEnd(file.S, at)
		rest, isComment := strings.CutPrefix(file.S[at:end], comment)
		switch {
		case isComment && strings.HasPrefix(rest, " COMMAND --"):
			r.cell(cell.Text(), own)
			cell, hasCode = text.Builder{}, false
		case isComment && strings.HasPrefix(rest, " MAGIC"):
			if !hasCode { // plain comments above a magic command, such as the notebook's settings, are no part of it
				cell, hasCode = text.Builder{}, true
			}
			cell.Copy(&file, end-len(strings.TrimPrefix(rest[len(" MAGIC"):], " ")), min(end+1, len(file.S)))
		case !isComment || !strings.HasPrefix(rest, " DBTITLE"):
			cell.Copy(&file, at, min(end+1, len(file.S)))
			hasCode = hasCode || !isComment && strings.TrimSpace(rest) != ""
		}
		at = end
	}
	r.cell(cell.Text(), own)
}
