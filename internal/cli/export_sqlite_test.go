package cli

import (
	"database/sql"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheDocumentedQueriesRunOnAnExport(t *testing.T) {
	shop := filepath.Join(copyOfFixtures(t), "fixtures", "shop")
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "bloodline scan && bloodline export --format sqlite --out lineage.db")
	cmd.Dir = shop
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	db, err := sql.Open("sqlite3", filepath.Join(shop, "lineage.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	block := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindStringSubmatch(pages(t)["../../docs/export.md"])[1]
	queries := append(strings.Split(block, ";"),
		"SELECT 1 FROM edges WHERE source = 'ods.users.phone' AND target = 'dwd.users.tel' AND file = 'jobs/dwd/users.sql'",
		"SELECT 1 FROM tables WHERE name = 'ads.win_back' AND owner = '@shop/crm'",
		"SELECT 1 FROM columns WHERE name = 'ods.orders.dt' AND partition_key",
		"SELECT 1 FROM ttl WHERE name = 'ods.orders' AND ttl_days = 10",
	)
	for _, query := range queries {
		var rows int
		if err := db.QueryRowContext(t.Context(), "SELECT count(*) FROM (\n"+query+")").Scan(&rows); err != nil || rows == 0 {
			t.Errorf("%s\ngives %d rows: %v", query, rows, err)
		}
	}
}
