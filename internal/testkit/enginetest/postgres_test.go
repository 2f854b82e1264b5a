//go:build engines

package enginetest

import "testing"

func TestEnginePostgresStarts(t *testing.T) {
	var name string
	db := StartPostgres(t).CreateDatabase(t, "first")
	if err := db.QueryRow("SELECT current_database()").Scan(&name); err != nil || name != "first" {
		t.Fatalf("connected to %q: %v", name, err)
	}
}
