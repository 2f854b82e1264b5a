//go:build engines

package masking_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
)

func TestEnginePostgres(t *testing.T) {
	e := startPostgres(t)
	e.prepare(t)
	t.Run("pre", e.testPre)
	t.Run("hidden data never shows", func(t *testing.T) { e.testHiddenData(t, 400) })
	t.Run("post keeps the rows", func(t *testing.T) { e.testPostRows(t, 300) })
	t.Run("its own forms", e.testPostgresForms)
	t.Run("keys", e.testPostgresKeys)
	t.Run("errors", e.testPostgresErrors)
}

func (e *engine) testPostgresForms(t *testing.T) {
	for _, query := range []string{
		"SELECT u FROM users u",
		"SELECT to_jsonb(Users) ->> 'tel', (Users).card FROM Users",
		"SELECT DISTINCT ON (city) city, tel FROM ONLY users ORDER BY city, tel, id",
		"SELECT x, n FROM users, unnest(ARRAY[tel, card]) WITH ORDINALITY AS l(x, n)",
		`SELECT (SELECT tel FROM (SELECT 1 AS "Tel") s) FROM users`,
		"SELECT count(*) FILTER (WHERE tel ~ '^138'), $x$ from $x$ FROM users",
		"TABLE users",
	} {
		want := e.run(t, "USE seen", query)
		rewritten := e.mask(t, query, masking.Pre)
		if got := e.run(t, "USE shop", rewritten); !slices.Equal(got.sorted(), want.sorted()) || !slices.Equal(got.columns, want.columns) {
			t.Errorf("%s\ngot  %v\nwant %v", rewritten, got, want)
		}
	}
}

func (e *engine) testPostgresKeys(t *testing.T) {
	e.run(t, "USE shop", `INSERT INTO events VALUES (1, '{"user": {"phone": "13800001111", "id": 7}}'), (2, '{"user": [{"phone": "13800001111"}]}'), (3, '{"kind": 1}')`)
	for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
		e.expect(t, timing, "SELECT body FROM events ORDER BY id", `{"user": {"id": 7, "phone": "xxxxxxx1111"}}`, null, `{"kind": 1}`)
		e.expect(t, timing, "SELECT body #>> '{user,phone}', body -> 'user' ->> 'id' FROM events WHERE id = 1", "xxxxxxx1111|7")
	}
}

// testPostgresErrors checks that a condition which fails on a value never runs on a row that the role is not granted.
func (e *engine) testPostgresErrors(t *testing.T) {
	const query = "SELECT id FROM orders WHERE CAST(nullif(nullif(region, 'EU'), 'UK') AS int) IS NULL"
	e.run(t, "USE shop")
	if _, err := e.try(t, query); err == nil || !strings.Contains(err.Error(), "US") {
		t.Fatalf("unmasked, the query should show a region in its error, and gives %v", err)
	}
	e.expect(t, masking.Pre, query+" ORDER BY id", "1", "2", "3", "4")
}
