package ttl_test

import (
	"fmt"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/ttl"
)

func TestBoundsOfLessPlainReads(t *testing.T) {
	const declared = "CREATE TABLE d.t (id int, a string, b string) PARTITIONED BY (dt string); CREATE TABLE d.u (id int) PARTITIONED BY (dt string);\n"
	const config = "vars: {day: {run_date: yyyy-MM-dd}, old: {run_date: yyyy-MM-dd, offset_days: -40}, newest: {latest_partition: true}}"
	for sql, want := range map[string]string{
		declared + "SELECT a FROM d.t LATERAL VIEW explode(array(2, 14)) w AS n WHERE dt >= date_add('${day}', -n + 1)":              "bounded 13",
		declared + "SELECT a FROM d.t LATERAL VIEW explode(sequence(0, 9)) w AS n WHERE dt = date_sub('${day}', n)":                  "bounded 9",
		declared + "SELECT a FROM d.t LATERAL VIEW explode(array(id, 3)) w AS n WHERE dt >= date_sub('${day}', n)":                   "unknown",
		declared + "SELECT a FROM d.t LATERAL VIEW posexplode(split(space(6), ' ')) w AS n, v WHERE dt = date_sub('${day}', n)":      "bounded 6",
		declared + "SELECT a FROM d.t LATERAL VIEW posexplode(split(repeat('x', 6), '')) w AS n, v WHERE dt = date_sub('${day}', n)": "bounded 7",
		declared + "SELECT a FROM d.t LATERAL VIEW posexplode(split(space(id), ' ')) w AS n, v WHERE dt = date_sub('${day}', n)":     "unknown",
		declared + "SELECT a FROM d.t JOIN (SELECT date_add('${old}', n) AS d FROM d.u " +
			"LATERAL VIEW posexplode(split(space(datediff('${day}', '${old}')), ' ')) w AS n, v) days ON dt = d": "bounded 40",
		declared + "SELECT a FROM d.t JOIN (VALUES ('${day}'), ('${old}')) c (d) ON dt = d":                                         "bounded 40",
		declared + "SELECT a FROM d.t, (VALUES ('week', 7), ('month', 30)) c (span, n) WHERE dt >= date_sub('${day}', n)":           "bounded 30",
		declared + "SELECT a FROM d.t JOIN (SELECT stack(2, '${day}', '${old}') AS d) c ON dt = d":                                  "bounded 40",
		declared + "SELECT a FROM d.t LATERAL VIEW stack(2, 'week', 7, 'month', 30) c AS span, n WHERE dt >= date_sub('${day}', n)": "bounded 30",
		declared + "SELECT a FROM d.t WHERE (dt, 1) IN (('${day}', 1), ('${old}', 1))":                                              "bounded 40",
		declared + "SELECT a FROM d.t WHERE dt = nvl(nullif('${old}', ''), current_date)":                                           "bounded 40",
		declared + "SELECT a FROM d.t WHERE dt = split('${old}T00:00', 'T')[0]":                                                     "bounded 40",
		declared + "SELECT a FROM d.t WHERE dt = split_part('${old} 12:00', ' ', 1)":                                                "bounded 40",
		declared + "SELECT a FROM d.t WHERE substring_index(dt, '-', 2) = substring_index('${day}', '-', 2)":                        "bounded 30",
		declared + "SELECT a FROM d.t WHERE find_in_set(dt, '${day},${old}') > 0":                                                   "bounded 40",
		declared + "SELECT a FROM d.t WHERE instr('${day},${old}', dt) > 0":                                                         "bounded 40",
		declared + "SELECT a FROM d.t WHERE current_date - to_date(dt) <= INTERVAL 7 DAYS":                                          "bounded 7",
		declared + "SELECT a FROM d.t WHERE current_date - to_date(dt) < 7":                                                         "bounded 6",
		declared + "SELECT a FROM d.t WHERE dt >= cast('yesterday' AS date)":                                                        "bounded 1",
		declared + "SELECT a FROM d.t WHERE array_contains(sequence(date_sub('${day}', 6), '${day}'), dt)":                          "bounded 6",
		declared + "SELECT a FROM d.t WHERE array_contains(array('${old}', '${day}'), dt)":                                          "bounded 40",
		declared + "SELECT a FROM d.t WHERE NOT array_contains(array('${day}'), dt)":                                                "unknown",
		declared + "SELECT a FROM d.t FULL JOIN d.u ON t.dt = u.dt WHERE coalesce(u.dt, t.dt) >= date_sub('${day}', 2)":             "bounded 2",
		declared + "SELECT a FROM d.t FULL JOIN d.u ON t.id = u.id WHERE coalesce(u.dt, t.dt) = '${day}'":                           "unbounded",
		declared + "SELECT a FROM d.t WHERE dt = (SELECT DISTINCT dt FROM d.t ORDER BY dt DESC LIMIT 1)":                            "bounded 0 latest",
		declared + "SELECT a FROM d.t WHERE dt = (SELECT dt FROM d.t ORDER BY dt LIMIT 1)":                                          "unbounded",
		declared + "SELECT a FROM d.t WHERE dt = max_pt('d.t')":                                                                     "bounded 0 latest",
		declared + "SELECT a FROM d.t WHERE dt = max_pt('d.u')":                                                                     "unknown",
		declared + "SELECT a FROM d.t WHERE dt = '${newest}'":                                                                       "bounded 0 latest",
		declared + "SELECT a FROM d.t WHERE dt >= date_sub('${newest}', 3)":                                                         "unknown",
		declared + "SELECT a FROM d.t WHERE dt >= if('${day}' > '2019-01-01', '${day}', '2019-01-01')":                              "bounded 0",
		declared + "SELECT a FROM d.t WHERE dt = '${day}' ${more}":                                                                  "unknown",
		declared + "SELECT a FROM d.t WHERE dt = '${day}' AND id > 0 AND a = '${more}'":                                             "bounded 0",
		declared + "ALTER TABLE d.t PARTITION (dt = '${old}') RENAME TO PARTITION (dt = '${day}')":                                  "bounded 40",
		declared + "CREATE TEMPORARY TABLE x AS SELECT dt FROM d.u WHERE dt = '${old}'; SELECT a FROM x JOIN d.t USING (dt)":        "bounded 40",
		declared + "CREATE TEMPORARY TABLE x AS SELECT dt FROM d.u WHERE dt = '${day}'; INSERT INTO x SELECT dt FROM d.u; " +
			"SELECT a FROM x JOIN d.t USING (dt)": "unknown",
		declared + "INSERT OVERWRITE TABLE d.s SELECT a FROM d.t WHERE dt = date_sub('${day}', 1); " +
			"INSERT OVERWRITE TABLE d.t PARTITION (dt = '${day}') SELECT 1, a, a FROM d.s": "bounded 1 latest",
		"CREATE TABLE d.t (a string, ts timestamp) USING iceberg PARTITIONED BY (years(ts)); SELECT a FROM d.t WHERE ts >= current_date": "bounded 365",
		"INSERT OVERWRITE TABLE d.t PARTITION (load_day) SELECT a, b FROM s; SELECT a FROM d.t WHERE load_day >= '${old}'":               "bounded 40 inferred",
		"SELECT a FROM d.t WHERE dt = '${day}'; SELECT count(*) FROM d.t":                                                                "unbounded inferred",
		"SELECT a FROM d.t WHERE year = year('${old}') AND month = month('${old}') AND day = day('${old}') AND dt <> '-'":                "bounded 40 inferred",
		"SELECT a FROM d.t WHERE year = 2020 AND month = 1; SELECT a FROM d.t WHERE dt = '${day}'":                                       "unbounded inferred",
		declared + "SELECT a FROM d.t WHERE dt >= to_date(substr('${day}', 1, 7))":                                                       "bounded 30",
		declared + "SELECT a FROM d.t WHERE dt >= date_sub(to_date(from_utc_timestamp(now(), 'PST')), 3)":                                "bounded 4",
		declared + "SELECT a FROM d.t WHERE dt = to_date(convert_timezone('UTC', 'Asia/Tokyo', now()))":                                  "bounded 1",
		declared + "SELECT a FROM d.t WHERE dt = to_date(from_utc_timestamp('2024-03-01', 'PST'))":                                       "unknown",
		declared + "SELECT a FROM d.t WHERE to_date(from_utc_timestamp(dt, 'PST')) = current_date":                                       "unknown",
		"SELECT a FROM d.t WHERE dt = '${day}'; DELETE FROM d.t WHERE dt < '${old}'":                                                     "bounded 0 inferred",
		"SELECT a FROM d.t WHERE birth_date = '${day}'":                                                                                  "no advice",
		"INSERT INTO d.t SELECT a, dt FROM s; SELECT a FROM d.t WHERE dt = '${day}'":                                                     "no advice",
	} {
		if got := adviceOn(t, map[string]string{"bloodline.yaml": config, "job.sql": sql}); got != want {
			t.Errorf("%s\ngot %s, want %s", sql, got, want)
		}
	}
}

func TestBoundsByValuesPickedFromAWindow(t *testing.T) {
	const declared = "CREATE TABLE d.t (id int, a string) PARTITIONED BY (dt string); CREATE TABLE d.u (id int) PARTITIONED BY (dt string);\n"
	const week = " WHERE dt >= date_sub(current_date, 7)"
	const staged = "CREATE TEMPORARY TABLE m AS SELECT max(dt) AS top FROM d.t" + week + ";\n"
	for sql, want := range map[string]string{
		staged + "SELECT a FROM d.t JOIN m ON dt = top":                                                                     "bounded 7 latest",
		staged + "SELECT a FROM d.t WHERE dt = (SELECT top FROM m)":                                                         "bounded 7 latest",
		"SELECT a FROM d.t JOIN (SELECT id, max(dt) AS top FROM d.t" + week + " GROUP BY id) m ON t.id = m.id AND dt = top": "bounded 7",
		"SELECT a FROM d.t JOIN (SELECT max(dt) AS top FROM d.u" + week + ") m ON dt = top":                                 "bounded 7",
		"SELECT a FROM d.t WHERE dt >= date_sub((SELECT min(dt) FROM d.u" + week + "), 3)":                                  "bounded 10",
		"SELECT a FROM d.t WHERE dt >= date_sub((SELECT max(dt) FROM d.u" + week + "), 3)":                                  "bounded 10",
		"SELECT a FROM d.t WHERE dt >= coalesce((SELECT min(dt) FROM d.u" + week + "), '')":                                 "unknown",
		"SELECT a FROM d.t WHERE dt <= (SELECT min(dt) FROM d.u" + week + ")":                                               "unbounded",
		"SELECT a FROM d.t WHERE (dt, id) IN (SELECT max(dt), id FROM d.u" + week + " GROUP BY id)":                         "bounded 7",
		"SELECT a FROM d.t WHERE (dt, id) NOT IN (SELECT dt, id FROM d.u" + week + ")":                                      "unbounded",
		"SELECT a FROM d.t WHERE EXISTS (SELECT 1 FROM d.u" + week + " AND u.dt = t.dt)":                                    "bounded 7",
		"SELECT a FROM d.t WHERE EXISTS (SELECT count(*) FROM d.u" + week + " AND u.dt = t.dt)":                             "unbounded",
		"SELECT a FROM d.t WHERE NOT EXISTS (SELECT 1 FROM d.u" + week + " AND u.dt = t.dt)":                                "unbounded",
		"SELECT a FROM d.t WHERE dt >= (SELECT min(dt) FROM d.u)":                                                           "unknown",
	} {
		if got := adviceOn(t, map[string]string{"job.sql": declared + sql}); got != want {
			t.Errorf("%s\ngot %s, want %s", sql, got, want)
		}
	}
}

func TestBoundsInMySQL(t *testing.T) {
	const daily = "CREATE TABLE d.t (a int, dt date) PARTITION BY RANGE COLUMNS (dt) (PARTITION p VALUES LESS THAN ('2024-01-01'));\n"
	for sql, want := range map[string]string{
		daily + "SET @since = CURDATE() - INTERVAL 9 DAY; SELECT a FROM d.t WHERE dt >= @since":           "bounded 9",
		daily + "SET @since = CURDATE(); SET @since = '2001-01-01'; SELECT a FROM d.t WHERE dt >= @since": "unknown",
		"CREATE TABLE d.t (a int, dt date) PARTITION BY RANGE (TO_DAYS(dt)) (PARTITION p1 VALUES LESS THAN (TO_DAYS('2024-01-01')), " +
			"PARTITION p2 VALUES LESS THAN (TO_DAYS('2024-02-01'))); SELECT a FROM d.t WHERE dt >= CURDATE() - INTERVAL 7 DAY": "bounded 37",
	} {
		if got := adviceOn(t, map[string]string{"bloodline.yaml": "dialect: mysql", "job.sql": sql}); got != want {
			t.Errorf("%s\ngot %s, want %s", sql, got, want)
		}
	}
}

func TestBoundsInAnotherZone(t *testing.T) {
	const read = "CREATE TABLE d.t (a INT64, dt DATE) PARTITION BY dt; SELECT a FROM d.t WHERE dt >= "
	for bound, want := range map[string]string{
		"CURRENT_DATE('America/Lima') - 3":                    "bounded 4",
		"DATE_TRUNC(DATE(CURRENT_TIMESTAMP(), '+08'), MONTH)": "bounded 31",
	} {
		if got := adviceOn(t, map[string]string{"bloodline.yaml": "dialect: bigquery", "job.sql": read + bound}); got != want {
			t.Errorf("%s: got %s, want %s", bound, got, want)
		}
	}
}

func TestReadersOutsideSQL(t *testing.T) {
	const job = "INSERT OVERWRITE TABLE d.t PARTITION (dt) SELECT a, dt FROM s; SELECT a FROM d.t WHERE dt = current_date;"
	const transfer = `{"job": {"content": [{"reader": {"name": "hdfsreader", "parameter": {"path": "/warehouse/d.db/t/%s*"}}, "writer": {"name": "streamwriter"}}]}}`
	for _, c := range []struct{ name, text, want string }{
		{"check.json", `{"table": "d.t"}`, "unknown"},
		{"check.json", `{"table": "d.other"}`, "bounded 0"},
		{"Report.kt", `val q = "select a from d.t"`, "unknown"},
		{"broken.sh", "then\nhive -e 'SELECT a FROM d.t'\n", "unknown"},
		{"broken.sh", "then\nhive -e 'SELECT a FROM d.other'\n", "bounded 0"},
		{"old.py.bak", "spark.sql('SELECT a FROM d.{t} WHERE dt >= date_sub(current_date, {n})'.format(t='t', n=9))\n", "bounded 9"},
		{"export.json", fmt.Sprintf(transfer, "dt=${old}/"), "bounded 40"},
		{"export.json", fmt.Sprintf(transfer, ""), "unknown"},
	} {
		files := map[string]string{"bloodline.yaml": "vars: {old: {run_date: yyyy-MM-dd, offset_days: -40}}", "job.sql": job, c.name: c.text}
		if got := adviceOn(t, files); got != c.want+" inferred" {
			t.Errorf("without DDL, %s: got %s, want %s", c.text, got, c.want)
		}
		files["ddl.sql"] = "CREATE TABLE d.t (a int) PARTITIONED BY (dt string)"
		if got := adviceOn(t, files); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

// adviceOn sums up the advice for d.t.
func adviceOn(t *testing.T, files map[string]string) string {
	t.Helper()
	project := scantest.New(t, files)
	report, err := ttl.Advise(project.Graph, ttl.Options{Dir: project.Dir, Tables: "d.t"})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Tables) == 0 {
		return "no advice"
	}
	table := report.Tables[0]
	text := string(table.Status)
	if table.LookbackDays != nil {
		text += fmt.Sprint(" ", *table.LookbackDays)
	}
	if table.KeepLatest {
		text += " latest"
	}
	if table.Inferred {
		text += " inferred"
	}
	return text
}

func TestBoundsInPostgresAndTrino(t *testing.T) {
	ddl := map[string]string{
		"postgres":   "CREATE TABLE d.t (a int, b int, dt date) PARTITION BY RANGE (dt)",
		"redshift":   "CREATE EXTERNAL TABLE d.t (a int, b int) PARTITIONED BY (dt date) STORED AS PARQUET LOCATION 's3://lake/t'",
		"trino":      "CREATE TABLE d.t (a int, b int, dt date) WITH (partitioned_by = ARRAY['dt'])",
		"athena":     "CREATE EXTERNAL TABLE d.t (a int, b int) PARTITIONED BY (dt string) LOCATION 's3://lake/t'",
		"databricks": "CREATE TABLE d.t (a int, dt date, b int) PARTITIONED BY (dt)",
	}
	for _, c := range []struct{ dialect, filter, want string }{
		{"postgres", "dt >= current_date - 7", "bounded 7"},
		{"postgres", "extract(day FROM now() - dt) <= 7", "bounded 7"},
		{"postgres", "extract(epoch FROM now() - dt) <= 3 * 86400", "bounded 3"},
		{"postgres", "extract(day FROM age(dt)) <= 7", "unknown"},
		{"postgres", "age(dt) <= interval '7 days'", "bounded 7"},
		{"postgres", "age(current_date, dt) <= interval '60 days'", "bounded 62"}, // two months, of 31 days each, count as 60
		{"postgres", "age(now(), dt) < interval '1 month'", "bounded 29"},
		{"postgres", "age(dt, current_date) >= interval '-7 days'", "bounded 7"},
		{"postgres", "extract(year FROM age(dt)) < 1", "bounded 365"},
		{"postgres", "age(dt) > interval '7 days'", "unbounded"},
		{"postgres", "dt >= now() - interval '2 weeks'", "bounded 14"},
		{"postgres", "dt >= (current_date - '3 days'::interval)::date", "bounded 3"},
		{"postgres", "dt >= date_trunc('month', current_date)", "bounded 30"},
		{"postgres", "dt >= current_date - 5 * interval '1 day'", "bounded 5"},
		{"postgres", "dt >= current_date - interval '1 week' * 2", "bounded 14"},
		{"postgres", "dt >= current_date - make_interval(days => 5)", "bounded 5"},
		{"postgres", "dt >= current_date - make_interval(0, 1, 1)", "bounded 38"},
		{"postgres", "dt >= current_date - make_interval(days => b)", "unknown"},
		{"postgres", "dt >= current_date - interval 'P2W'", "bounded 14"},
		{"postgres", "dt >= now() - 'P1DT24H'::interval", "bounded 2"},
		{"postgres", "dt >= current_date - interval '3d'", "bounded 3"},
		{"postgres", "dt >= date_trunc('quarter', current_date)", "bounded 91"},
		{"postgres", "dt >= date_trunc('quarter', current_date) - interval '3 months'", "bounded 183"},
		{"postgres", "date_trunc('quarter', dt) = date_trunc('quarter', current_date)", "bounded 91"},
		{"redshift", "dt >= current_date - interval '1 quarter'", "bounded 92"},
		{"redshift", "dt >= dateadd(qtr, -1, current_date)", "bounded 92"},
		{"redshift", "dt >= date_trunc('qtr', current_date)", "bounded 91"},
		{"databricks", "dt >= current_date - make_dt_interval(4)", "bounded 4"},
		{"postgres", "to_char(dt, 'YYYY-MM-DD') = to_char(now() - interval '1' day, 'YYYY-MM-DD')", "bounded 1"},
		{"postgres", "dt <@ daterange(NULL, current_date)", "unknown"},
		{"redshift", "dt >= dateadd(day, -10, getdate())", "bounded 10"},
		{"redshift", "datediff(day, dt, sysdate) <= 4", "bounded 4"},
		{"redshift", "dt >= trunc(sysdate) - 2", "bounded 2"},
		{"trino", "dt >= date_add('day', -10, current_date)", "bounded 10"},
		{"trino", "date_diff('day', dt, current_date) < 7", "bounded 6"},
		{"trino", "dt BETWEEN current_date - INTERVAL '1' MONTH AND current_date", "bounded 31"},
		{"trino", "dt >= date_trunc('week', current_date)", "bounded 6"},
		{"athena", "dt >= date_format(current_date - interval '3' day, '%Y-%m-%d')", "bounded 3"},
		{"athena", "date_parse(dt, '%Y-%m-%d') > now() - interval '8' day", "bounded 7"},
		{"athena", "dt >= format_datetime(date_add('day', -2, now()), 'yyyy-MM-dd')", "bounded 2"},
		{"athena", "from_iso8601_date(dt) >= current_date - interval '5' day", "bounded 5"},
		{"athena", "dt = CAST(current_date - interval '1' day AS varchar)", "bounded 1"},
		{"databricks", "dt >= dateadd(DAY, -6, current_date())", "bounded 6"},
		{"databricks", "datediff(DAY, dt, current_date()) <= 9", "bounded 9"},
	} {
		job := ddl[c.dialect] + "; SELECT a FROM d.t WHERE " + c.filter
		if got := adviceOn(t, map[string]string{"bloodline.yaml": "dialect: " + c.dialect, "job.sql": job}); got != c.want {
			t.Errorf("%s: %s: got %s, want %s", c.dialect, c.filter, got, c.want)
		}
	}
}

func TestAReturnedColumnIsRead(t *testing.T) {
	got := briefs(advise(t, map[string]string{
		"postgres/job.sql": "CREATE TABLE d.t (a int, b int, c int, dt date) PARTITION BY RANGE (dt);" +
			"UPDATE d.t SET a = 0 WHERE dt >= current_date - 3 RETURNING b",
	}, ttl.Options{}))
	if got["d.t.b"] != "3 latest" || got["d.t.c"] != "unread" {
		t.Errorf("got %v", got)
	}
}
