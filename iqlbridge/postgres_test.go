//go:build engines

package iqlbridge_test

import (
	"fmt"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func TestEngineRidesAcrossThreeDatabases(t *testing.T) {
	server, program := enginetest.StartPostgres(t), loadProgram(t, fixture(t, "rides/rides.bx"))
	views, sites := []string{"metro_cars", "coast_cars", "all_cars"}, map[string]string{}
	var dbs []database
	for _, view := range views {
		dbs, sites[view] = append(dbs, database{server.CreateDatabase(t, view), t}), server.URL(view)
	}
	// The second round shows that the scripts can be run again.
	for range 2 {
		for i, view := range views {
			dbs[i].install(program, iqlbridge.CompileOptions{Engine: "postgres", Sites: sites, At: view})
		}
	}
	shareRides(dbs[0], dbs[1], dbs[2])
	dbs[2].rejects("SELECT * FROM metro_fleet", "does not exist")

	one := database{server.CreateDatabase(t, "together"), t}
	one.install(program, iqlbridge.CompileOptions{Engine: "postgres"})
	shareRides(one, one, one)
	guardChecked(one, "postgres")
	followForeignKeys(one, "postgres")
}

func TestEngineGetPutAndPutGetOnPostgres(t *testing.T) {
	server := enginetest.StartPostgres(t)
	for name, l := range lenses {
		t.Run(name, func(t *testing.T) { l.obeyLaws(t, database{server.CreateDatabase(t, name), t}, "postgres", 300) })
	}
}

func TestEngineExtentsFromPostgres(t *testing.T) {
	server := enginetest.StartPostgres(t)
	database{server.CreateDatabase(t, "data"), t}.run(`CREATE SCHEMA hr;
		CREATE TABLE hr.pay AS SELECT 'ann' AS name, 1.50 AS rate, 2::int2 AS n, 0.1::float4 AS f, DATE '2026-03-01' AS dt, true AS paid`)
	pathways := loadPathways(t, `schema s { node <<row>> = sql "SELECT * FROM hr.pay"; }`)
	items, err := pathways.Evaluate(t.Context(), "<<row>>", iqlbridge.EvalOptions{Data: server.URL("data")})
	if got := fmt.Sprint(items); got != "[{'ann', 1.5, 2, 0.1, '2026-03-01', true}]" {
		t.Errorf("read %s (%v)", got, err)
	}
}
