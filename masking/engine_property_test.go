//go:build engines

package masking_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

// lacks reports whether a query has a form of correlated subquery that Trino cannot run.
func (e *engine) lacks(t *testing.T, query string) bool {
	if e.dialect != parser.Trino {
		return false
	}
	_, err := e.try(t, query)
	return err != nil && strings.Contains(err.Error(), "not supported")
}

// testHiddenData checks that with pre, changing only the hidden part of the data never changes a result.
func (e *engine) testHiddenData(t *testing.T, count int) {
	in := func(database, query string) []string { return e.run(t, "USE "+database, query).sorted() }
	told := 0
	for seed := range count {
		query := generate(uint64(seed))
		if e.lacks(t, query) {
			continue
		}
		rewritten := e.mask(t, query, masking.Pre)
		got := in("shop", rewritten)
		if other := in("other", rewritten); !slices.Equal(got, other) {
			t.Fatalf("seed %d: hidden data changes the result of\n%s\n%q\n%q", seed, rewritten, got, other)
		}
		if want := in("seen", query); !slices.Equal(got, want) {
			t.Fatalf("seed %d: on masked data\n%s\ngives %q, but its rewrite gives %q", seed, query, want, got)
		}
		if !slices.Equal(in("other", query), in("shop", query)) {
			told++
		}
	}
	t.Logf("%d of %d queries tell the databases apart until they are masked", told, count)
	if told < count/4 {
		t.Error("that is too few to show anything")
	}
}

// testPostRows checks that post keeps the rows in their order, with every value either as it was or masked.
func (e *engine) testPostRows(t *testing.T, count int) {
	var secrets []string
	for _, p := range people {
		secrets = append(secrets, p.tel, p.name, p.card, p.secret)
	}
	e.run(t, "USE shop")
	for seed := range count {
		query := generate(uint64(seed)) + " ORDER BY n DESC, a, b"
		if e.lacks(t, query) {
			continue
		}
		w := e.policy.Mask(query, masking.Request{Timing: masking.Post, Dialect: e.dialect})
		if w.Refused {
			t.Fatalf("seed %d: %s\n%s", seed, w.Reason, query)
		}
		raw, got := e.run(t, query), e.run(t, w.SQL)
		if len(got.rows) != len(raw.rows) || !slices.Equal(got.columns, raw.columns) {
			t.Fatalf("seed %d: %s\ngives %v, want the shape of %v", seed, w.SQL, got, raw)
		}
		for i, row := range got.rows {
			for j, value := range strings.Split(row, "|") {
				masked := slices.ContainsFunc(w.Changes, func(c masking.Change) bool { return c.Output == got.columns[j] })
				if !masked && value != strings.Split(raw.rows[i], "|")[j] || slices.ContainsFunc(secrets, func(s string) bool { return len(s) > 4 && strings.Contains(value, s) }) {
					t.Fatalf("seed %d: %s\ngives the row %q for %q", seed, w.SQL, row, raw.rows[i])
				}
			}
		}
	}
}

// testScopes checks that deleting the rows outside a reported scope never changes a result.
func (e *engine) testScopes(t *testing.T, count int) {
	e.run(t, "USE shop")
	scoped := 0
	for seed := range count {
		query := generate(uint64(seed))
		access := e.policy.Permissions(query, masking.Request{Dialect: e.dialect})
		views := slices.ContainsFunc(access.Tables, func(a masking.TableAccess) bool { return a.Table == "shop.phones" || a.Table == "shop.buyers" })
		for _, table := range access.Tables {
			for column, values := range table.Rows {
				if views { // they read the same tables
					continue
				}
				scoped++
				want := e.run(t, query).sorted()
				got := e.run(t, "BEGIN", "DELETE FROM "+table.Table+" WHERE ("+column+" IN ('"+strings.Join(values, "', '")+"')) IS NOT TRUE", query).sorted()
				e.run(t, "ROLLBACK")
				if !slices.Equal(got, want) {
					t.Fatalf("seed %d: %s\nis not confined to %s.%s in %q", seed, query, table.Table, column, values)
				}
			}
		}
	}
	t.Logf("%d scopes in %d queries", scoped, count)
	if scoped < count/20 {
		t.Error("that is too few to show anything")
	}
}
