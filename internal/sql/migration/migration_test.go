package migration_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/migration"
)

func TestSeries(t *testing.T) {
	for file, want := range map[string]string{
		"db/V1.2__init.sql":                        "db",
		"db/0001_init.up.sql":                      "db",
		"db/migrations/20240101_init.sql":          "db/migrations",
		"prisma/migrations/2024_add/migration.sql": "prisma/migrations",
		"db/R__views.sql":                          "",
		"jobs/01_stage.sql":                        "",
		"migrations/helpers.sql":                   "",
	} {
		if got, ok := migration.Series(file); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %v; want %q", file, got, ok, want)
		}
	}
}

func TestSortKey(t *testing.T) {
	want := []string{"db/V1__a.sql", "db/U1__a.sql", "db/V1.1__b.sql", "db/0002_c.up.sql", "db/0002_c.down.sql", "db/V10__d.sql"}
	got := slices.Sorted(slices.Values(want))
	slices.SortFunc(got, func(a, b string) int { return strings.Compare(migration.SortKey(a), migration.SortKey(b)) })
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// In each text, "undone" lies in a rollback and "done" does not.
func TestRollbacksOf(t *testing.T) {
	for name, text := range map[string]string{
		"1.down.sql":                       "undone",
		"db/U3__x.sql":                     "undone",
		"revert/users/add.sql":             "undone",
		"release/rollback_v2.sh":           "undone",
		"migrations/2_users_down.sql":      "DROP undone",
		"migrations/2_drill_down.sql":      "done",
		"migrations/3_revert_the_flag.sql": "done",
		"rollback_events.sql":              "CREATE TABLE dw.rollback_events done",
		"goose.sql":                        "-- +goose Down\nundone\n-- +goose Up\ndone",
		"play.sql":                         "# --- !Ups\ndone\n# --- !Downs\nundone",
		"mybatis.sql":                      "done\n-- //@UNDO\nundone",
		"note.sql":                         "-- see migrate:down below\ndone",
		"a1.py":                            "def downgrade() -> None:\n    undone\ndef upgrade():\n    done",
		"plans.py":                         "def downgrade(user):\n    done",
		"changelog.xml":                    "<sql> done </sql><rollback> undone </rollback>",
	} {
		rollbacks := migration.RollbacksOf(source.NewFile(name, text))
		for at := range text {
			if !strings.HasPrefix(text[at:], "done") {
				continue
			}
			if got := rollbacks.Hold(source.Span{Start: int32(at)}); got != strings.HasSuffix(text[:at], "un") {
				t.Errorf("%s: at %d, got %v", name, at, got)
			}
		}
	}
}
