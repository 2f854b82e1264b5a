//go:build engines

package masking_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

func startTrino(t *testing.T) *engine {
	trino := enginetest.StartTrino(t)
	respell := strings.NewReplacer("CREATE DATABASE ", "CREATE SCHEMA ", "concat(born, '')", "CAST(born AS varchar)", "body TEXT", "body VARCHAR")
	return &engine{dialect: parser.Trino, try: func(_ *testing.T, statement string) (r result, err error) {
		if schema, isUse := strings.CutPrefix(statement, "USE "); isUse {
			trino.Schema = schema
			return r, nil
		}
		columns, rows, err := trino.Query(respell.Replace(statement))
		r.columns = columns
		for _, row := range rows {
			r.rows = append(r.rows, joinRow(row))
		}
		return r, err
	}}
}

func TestEngineTrino(t *testing.T) {
	e := startTrino(t)
	e.prepare(t)
	t.Run("pre", e.testPre)
	t.Run("hidden data never shows", func(t *testing.T) { e.testHiddenData(t, 40) })
	t.Run("post keeps the rows", func(t *testing.T) { e.testPostRows(t, 20) })
	t.Run("its own forms", func(t *testing.T) {
		for _, query := range trinoForms {
			want := e.run(t, "USE seen", query)
			rewritten := e.mask(t, query, masking.Pre)
			if got := e.run(t, "USE shop", rewritten); !slices.Equal(got.sorted(), want.sorted()) || !slices.Equal(got.columns, want.columns) {
				t.Errorf("%s\ngot  %v\nwant %v", rewritten, got, want)
			}
		}
	})
	t.Run("keys", func(t *testing.T) {
		e.run(t, "USE shop", `INSERT INTO events VALUES (1, '{"user": {"phone": "13800001111", "id": 7}}')`)
		for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
			e.expect(t, timing, "SELECT body FROM events", null)
			e.expect(t, timing, "SELECT json_extract_scalar(body, '$.user.id') FROM events", "7")
		}
	})
}
