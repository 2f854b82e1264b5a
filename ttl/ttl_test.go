package ttl_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/ttl"
)

const config = `dialect: spark
vars:
  d: {run_date: yyyy-MM-dd}
  ymd: {run_date: yyyyMMdd}
  week_ago: {run_date: yyyyMMdd, offset_days: -7}
  ym: {run_date: yyyy-MM}
  ymdh: {run_date: yyyyMMddHH}
  y: {run_date: yyyy}
  m: {run_date: M}
  day: {run_date: d}
  h: {run_date: H}
overrides: [{files: "mysql/**", dialect: mysql}, {files: "postgres/**", dialect: postgres}]
`

func advise(t *testing.T, files map[string]string, opts ttl.Options) *ttl.Report {
	t.Helper()
	files["bloodline.yaml"] = config + files["bloodline.yaml"]
	p := scantest.New(t, files)
	for _, d := range p.Summary.Diagnostics {
		if d.Severity == "error" && !strings.Contains(d.File, "broken") {
			t.Fatal(d)
		}
	}
	opts.Dir = p.Dir
	report, err := ttl.Advise(p.Graph, opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// brief gives a look-back or a status, then any pins and "latest".
func brief(v *ttl.Verdict) string {
	parts := []string{string(v.Status)}
	if v.Status == ttl.Bounded {
		parts[0] = fmt.Sprint(*v.LookbackDays)
	}
	parts = append(parts, v.Pinned...)
	if v.KeepLatest {
		parts = append(parts, "latest")
	}
	return strings.Join(parts, " ")
}

func briefs(report *ttl.Report) map[string]string {
	all := map[string]string{}
	for _, table := range report.Tables {
		all[strings.TrimPrefix(table.Name, "default.")] = brief(table.Verdict)
	}
	for _, c := range report.Columns {
		all[strings.TrimPrefix(c.Name, "default.")] = brief(c.Verdict)
	}
	return all
}

func TestFilters(t *testing.T) {
	const daily, calendar = "dt STRING, region STRING", "year INT, month INT, day INT, hour INT"
	cases := []struct{ partitions, filter, want string }{
		{daily, "dt = '${d}'", "0"},
		{daily, "'${d}' = dt AND x > 1 AND region = 'eu'", "0"},
		{daily, "dt IN ('${d}', date_sub('${d}', 7))", "7"},
		{daily, "dt BETWEEN date_sub('${d}', 6) AND '${d}'", "6"},
		{daily, "dt > date_add('${d}', -30)", "29"},
		{daily, "date_sub('${d}', 30) <= dt", "30"},
		{daily, "NOT (dt < date_sub('${d}', 3) OR x = 1)", "3"},
		{daily, "dt NOT BETWEEN date_sub('${d}', 3) AND '${d}'", "unbounded"},
		{daily, "dt >= add_months('${d}', -1)", "31"},
		{daily, "dt >= add_months('${d}', -12)", "366"},
		{daily, "dt >= trunc('${d}', 'MM')", "30"},
		{daily, "dt >= trunc(add_months('${d}', -1), 'MM')", "61"},
		{daily, "dt >= trunc('${d}', 'YEAR')", "365"},
		{daily, "dt >= date_trunc('week', '${d}')", "6"},
		{daily, "dt >= date_sub(next_day('${d}', 'MO'), 7)", "6"},
		{daily, "dt >= date_sub('${d}', pmod(datediff('${d}', '1900-01-08'), 7))", "6"},
		{daily, "dt = last_day(add_months('${d}', -1))", "31"},
		{daily, "dt >= current_date - INTERVAL 2 WEEKS", "14"},
		{daily, "dt >= current_date() - 3", "3"},
		{daily, "dt >= to_date(now() - INTERVAL 3 HOURS)", "1"},
		{daily, "dt >= DATE '${d}' - INTERVAL '1' YEAR", "366"},
		{daily, "datediff('${d}', dt) < 30", "29"},
		{daily, "datediff(dt, '${d}') BETWEEN -5 AND 0", "5"},
		{daily, "months_between('${d}', dt) <= 1", "31"},
		{daily, "substr(dt, 1, 7) = substr('${d}', 1, 7)", "30"},
		{daily, "date_format(dt, 'yyyy-MM') = '${ym}'", "30"},
		{daily, "year(dt) = year('${d}') - 1", "730"},
		{daily, "dt LIKE '${ym}%'", "30"},
		{daily, "dt LIKE concat(substr('${d}', 1, 4), '-__-01')", "365"},
		{daily, "replace(dt, '-', '') >= '${week_ago}'", "7"},
		{daily, "dt >= greatest(date_sub('${d}', 7), '2020-01-01')", "7"},
		{daily, "dt >= least(date_sub('${d}', 7), '2020-01-01')", "unbounded"},
		{daily, "dt >= date_sub('${d}', 7) AND dt <= '2021-01-01'", "7"},
		{daily, "dt >= if(day('${d}') = 17, date_sub('${d}', 90), '${d}')", "90"},
		{daily, "CASE WHEN x = 1 THEN dt = '${d}' ELSE dt = date_sub('${d}', 2) END", "2"},
		{daily, "dt = '${d}' OR day('${d}') = 17", "unbounded"},
		{daily, "dt = '${d}' OR x = 1", "unbounded"},
		{daily, "dt <= '${d}'", "unbounded"},
		{daily, "dt <> '${d}'", "unbounded"},
		{daily, "dt >= '2020-01-01'", "unbounded"},
		{daily, "dt BETWEEN '2020-01-01' AND '${d}'", "unbounded"},
		{daily, "dt < '2020-01-01'", "unbounded"},
		{daily, "substr(dt, 9, 2) = '01'", "unbounded"},
		{daily, "dt LIKE '202%'", "unbounded"},
		{daily, "dt RLIKE '^(2023|2024)'", "unbounded"},
		{daily, "substr(dt, 3, 2) >= '27'", "unbounded"},
		{daily, "unix_timestamp(dt, 'yyyy-MM-dd') * 1000 > 1700000000000", "unbounded"},
		{daily, "dt LIKE '202%' AND dt > date_sub('${d}', 3)", "2"},
		{daily, "substr(dt, 3) >= if(day('${d}') = 1, '23-01-01', substr('${d}', 3))", "unknown"},
		{daily, "dt = 'RUN_DATE'", "unknown"},
		{daily, "dt = 'init'", "0 dt=init"},
		{calendar, "year * 12 + month >= 24280", "unbounded"},
		{daily, "dt <= own_udf('${d}')", "unbounded"},
		{daily, "dt >= own_udf('${d}')", "unknown"},
		{daily, "own_udf(dt) = 1", "unknown"},
		{daily, "dt = '${other}'", "unknown"},
		{daily, "${predicate}", "unknown"},
		{daily, "dt = ${d}", "unknown"}, // 2024-01-31 without quotes is a subtraction
		{daily, "dt >= x", "unknown"},
		{daily, "dt = '${d}' OR dt = add_months('${d}', -720)", "unknown"},
		{daily, "dt >= own_udf('${d}') AND dt >= date_sub('${d}', 9)", "9"},
		{daily, "dt = '2020-03-01'", "0 dt=2020-03-01"},
		{daily, "dt IN ('9999-12-31', date_sub('${d}', 1))", "1 dt=9999-12-31"},
		{daily, "dt BETWEEN '2020-02-28' AND '2020-03-01'", "0 dt=2020-02-28 dt=2020-02-29 dt=2020-03-01"},
		{daily, "dt = date_sub('2020-03-01', 1)", "0 dt=2020-02-29"},
		{daily, "dt = '${d}' OR dt IS NULL", "0 dt=NULL"},
		{daily, "1 = 0", "0"},
		{daily, "dt >= '${week_ago}'", "7"},
		{daily, "dt >= date_format(date_sub('${d}', 3), 'yyyyMMdd')", "3"},
		{daily, "to_date(dt, 'yyyyMMdd') > date_sub('${d}', 3)", "2"},
		{daily, "dt >= from_unixtime(unix_timestamp('${ymd}', 'yyyyMMdd') - 86400 * 5, 'yyyyMMdd')", "5"},
		{daily, "dt = '${ym}'", "30"},
		{daily, "dt = '${ymdh}'", "0"},
		{daily, "dt >= date_format(now() - INTERVAL 36 HOURS, 'yyyy-MM-dd-HH')", "2"},
		{"dt INT", "dt >= ${week_ago}", "7"},
		{"dt DATE", "dt > date_sub(current_date, 10)", "9"},
		{"at TIMESTAMP", "at > DATE '${d}' - INTERVAL 10 DAYS", "10"},
		{"month STRING", "month >= date_format(add_months('${d}', -2), 'yyyy-MM')", "91"},
		{"dt STRING, hr STRING", "dt = '${d}' AND hr = '${h}'", "0"},
		{"dt STRING, hr STRING", "concat(dt, hr) >= concat(date_sub('${d}', 1), '22')", "1"},
		{"p STRING", "p = date_sub('${d}', 2)", "2"},
		{calendar, "year = ${y} AND month = ${m} AND day = ${day} AND hour = ${h}", "0"},
		{calendar, "year = ${y} AND month = ${m}", "30"},
		{calendar, "year = ${y}", "365"},
		{calendar, "month = ${m} AND day = ${day}", "unbounded"},
		{calendar, "year * 10000 + month * 100 + day >= ${week_ago}", "7"},
		{calendar, "concat(year, '-', lpad(month, 2, '0'), '-', lpad(day, 2, '0')) >= date_sub('${d}', 4)", "4"},
		{calendar, "year = 2020 AND month = 3 AND day IN (1, 2)", "0 year=2020/month=3/day=1 year=2020/month=3/day=2"},
		{calendar, "year >= 2020", "unbounded"},
	}
	files := map[string]string{}
	for i, c := range cases {
		files[fmt.Sprintf("%d.sql", i)] = fmt.Sprintf("CREATE TABLE t%d (x STRING) PARTITIONED BY (%s);\nSELECT x FROM t%[1]d WHERE %[3]s;", i, c.partitions, c.filter)
	}
	got := briefs(advise(t, files, ttl.Options{}))
	for i, c := range cases {
		if got := got[fmt.Sprintf("t%d.x", i)]; got != c.want {
			t.Errorf("%s (by %s): got %s, want %s", c.filter, c.partitions, got, c.want)
		}
	}
}

const tables = `CREATE TABLE a (id INT, x INT, y INT) PARTITIONED BY (dt STRING);
CREATE TABLE b (id INT, x INT, y INT) PARTITIONED BY (dt STRING);
CREATE TABLE c (id INT, x INT, y INT) PARTITIONED BY (dt STRING);
CREATE TABLE days (day STRING, holiday BOOLEAN);
`

// expect checks verdicts that are written as "a.x=6, b=unknown".
func expect(t *testing.T, report *ttl.Report, want string) {
	t.Helper()
	got := briefs(report)
	for pair := range strings.SplitSeq(want, ", ") {
		if name, verdict, _ := strings.Cut(pair, "="); got[name] != verdict {
			t.Errorf("%s: got %q, want %q", name, got[name], verdict)
		}
	}
}

func TestPlans(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{"SELECT x FROM (SELECT * FROM a) s WHERE WEEK", "a.x=6, a.y=unread, a.dt=6, b=unknown, b.x=unknown"},
		{"SELECT count(*) FROM a; SELECT x FROM a WHERE WEEK", "a=unbounded, a.x=6, a.dt=unbounded"},
		{"SELECT 1 FROM a WHERE WEEK AND y > 0 DISTRIBUTE BY x", "a.x=6, a.y=6, a.id=unread"},
		{"SELECT x FROM a WHERE WEEK; SELECT x, y FROM a WHERE dt = own(1); SELECT y FROM a", "a.x=unknown, a.y=unbounded"},
		{"WITH s AS (SELECT * FROM a) SELECT x FROM s WHERE WEEK UNION ALL SELECT y FROM s WHERE TODAY", "a.x=6, a.y=0"},
		{"SELECT x FROM (SELECT * FROM a UNION ALL SELECT * FROM b) u WHERE WEEK", "a.x=6, b.x=6, b.y=unread"},
		{"SELECT x FROM (SELECT * FROM a UNION SELECT * FROM b) u WHERE WEEK", "a.y=6, b.y=6"},
		{"SELECT x FROM (SELECT x, substr(dt, 1, 7) AS month FROM a) s WHERE month = '${ym}'", "a=30"},
		{"SELECT x FROM (SELECT * FROM a LIMIT 10) s WHERE WEEK", "a=unbounded"},
		{"SELECT * FROM (SELECT dt, sum(x) FROM a GROUP BY dt) s WHERE WEEK", "a=6"},
		{"SELECT * FROM (SELECT id, max(dt) AS dt FROM a GROUP BY id) s WHERE WEEK", "a=unbounded"},
		{"SELECT dt, sum(x) FROM a GROUP BY dt WITH ROLLUP HAVING WEEK OR dt IS NULL", "a=unbounded"},
		{"SELECT * FROM (SELECT dt, rank() OVER (PARTITION BY id ORDER BY x) r FROM a) s WHERE WEEK", "a=unbounded"},
		{"SELECT * FROM (SELECT dt, rank() OVER (PARTITION BY id, dt ORDER BY x) r FROM a) s WHERE WEEK", "a=6"},
		{"SELECT x FROM a QUALIFY rank() OVER (ORDER BY x) = 1 AND WEEK", "a=unbounded"},
		{"SELECT 1 FROM a JOIN b ON a.dt = b.dt JOIN c ON c.dt = b.dt WHERE a.WEEK", "a=6, b=6, c=6"},
		{"SELECT 1 FROM a JOIN b USING (dt)", "a=unbounded, b=unbounded"},
		{"SELECT 1 FROM (SELECT * FROM a WHERE WEEK) s LEFT JOIN b ON s.dt = b.dt LEFT JOIN c ON c.dt = b.dt", "b=6, c=6"},
		{"SELECT 1 FROM a LEFT JOIN b ON a.dt = b.dt AND a.WEEK", "a=unbounded, b=6"},
		{"SELECT 1 FROM a LEFT JOIN b ON a.dt = b.dt AND b.WEEK", "a=unbounded, b=6"},
		{"SELECT 1 FROM a LEFT JOIN b ON a.dt = b.dt WHERE b.WEEK", "a=6, b=6"},
		{"SELECT 1 FROM a LEFT JOIN b ON a.id = b.id WHERE a.TODAY AND (b.WEEK OR b.dt IS NULL)", "a=0, b=unbounded"},
		{"SELECT 1 FROM a FULL JOIN b ON a.dt = b.dt AND a.WEEK AND b.WEEK", "a=unbounded, b=unbounded"},
		{"SELECT 1 FROM a LEFT ANTI JOIN b ON a.dt = b.dt AND b.WEEK", "a=unbounded, b=6"},
		{"SELECT 1 FROM a JOIN b ON b.dt = date_sub(a.dt, 1) WHERE a.WEEK", "b=7"},
		{"SELECT 1 FROM a JOIN b ON b.dt BETWEEN date_sub(a.dt, 30) AND a.dt WHERE a.WEEK", "b=36"},
		{"SELECT 1 FROM a JOIN b ON datediff(a.dt, b.dt) < 3 WHERE a.WEEK", "b=8"},
		{"SELECT 1 FROM a JOIN b ON b.dt <= a.dt WHERE a.WEEK", "b=unbounded"},
		{"SELECT 1 FROM a WHERE WEEK AND NOT EXISTS (SELECT * FROM b WHERE b.dt = a.dt)", "b=6, b.x=unread"},
		{"SELECT 1 FROM a WHERE WEEK AND id IN (SELECT id FROM b)", "b.id=unbounded"},
		{"SELECT 1 FROM a WHERE WEEK AND dt IN (SELECT dt FROM b)", "b=6"},
		{"SELECT 1 FROM a WHERE dt IN (SELECT day FROM days WHERE day > date_sub('${d}', 5))", "a=4"},
		{"SELECT 1 FROM a WHERE dt IN (SELECT day FROM days WHERE holiday)", "a=unknown"},
		{"WITH p AS (SELECT date_sub('${d}', 3) AS start, 2 AS more) SELECT 1 FROM a, p WHERE dt >= date_sub(start, more)", "a=5"},
		{"WITH p AS (SELECT date_sub('${d}', 3) AS start) SELECT 1 FROM a WHERE dt >= (SELECT start FROM p)", "a=3"},
		{"SELECT x FROM a WHERE dt = (SELECT max(dt) FROM a)", "a=0 latest, a.x=0 latest, a.y=unread"},
		{"SELECT x FROM a JOIN (SELECT max(dt) AS m FROM a WHERE dt < '${d}') p ON dt = m", "a.x=1 latest"},
		{"SELECT x FROM a WHERE dt = (SELECT max(dt) FROM b)", "a=unknown, b=0 latest"},
		{"SELECT x FROM a WHERE dt = (SELECT max(dt) FROM a WHERE y = 1)", "a.x=unknown, a.y=unbounded"},
		{"SELECT x FROM a WHERE dt >= date_sub((SELECT max(dt) FROM a), 7)", "a.x=unknown"},
		{"INSERT OVERWRITE a PARTITION (dt = '${d}') SELECT id, x, 1 FROM a WHERE dt = date_sub('${d}', 1)", "a.x=1 latest, a.y=unread"},
		{"INSERT OVERWRITE a PARTITION (dt = '${ymd}') SELECT 1, 2, 3; SELECT x FROM a WHERE dt >= '${d}'", "a=unknown"},
		{"CREATE VIEW v AS SELECT * FROM a; SELECT x FROM v WHERE WEEK", "a=6, a.y=unread"},
		{"CREATE VIEW v AS SELECT y FROM a; SELECT x FROM a WHERE WEEK", "a.x=6, a.y=unknown"},
		{"CREATE TEMPORARY VIEW v AS SELECT * FROM a; SELECT x FROM v WHERE WEEK", "a=6, a.y=unread"},
		{"CREATE TEMPORARY VIEW v AS SELECT x FROM a WHERE WEEK", "a.x=6"},
		{"FROM a INSERT INTO b SELECT id, x, 1, dt WHERE TODAY INSERT INTO c SELECT id, 1, y, dt WHERE WEEK", "a.x=0, a.y=6, a.id=6"},
		{"DELETE FROM a WHERE dt < date_sub('${d}', 90); SELECT x FROM a WHERE WEEK", "a=6"},
		{"MERGE INTO a USING (SELECT * FROM b WHERE WEEK) s ON a.id = s.id AND a.dt = s.dt WHEN NOT MATCHED THEN INSERT *", "a.id=6 latest, b=6"},
		{"SELECT ${columns} FROM a WHERE WEEK", "a.y=6"},
		{"SELECT sum(${measure}) FROM a WHERE WEEK", "a.y=6"},
		{"SELECT a.${column} FROM a WHERE WEEK", "a.y=6"},
		{"SELECT 1 FROM a WHERE WEEK AND ${column} > 3", "a.y=6"},
		{"SELECT 1 FROM a WHERE WEEK AND x > ${least}", "a.y=unread"},
		{"CREATE GLOBAL TEMPORARY VIEW v AS SELECT x, dt FROM a; SELECT x FROM global_temp.v WHERE WEEK", "a.x=6"},
		{"-- Usage: hive -f job.sql -d when=2020-03-01\nSELECT x FROM a WHERE dt = '${when}'", "a.x=unknown"},
	} {
		t.Run(c.sql, func(t *testing.T) {
			sql := strings.NewReplacer("WEEK", "dt >= date_sub('${d}', 6)", "TODAY", "dt = '${d}'").Replace(c.sql)
			expect(t, advise(t, map[string]string{"ddl.sql": tables, "job.sql": sql}, ttl.Options{}), c.want)
		})
	}
}

func TestUnusedTemporaryViewCountsHoweverDeep(t *testing.T) {
	job := "CREATE TEMPORARY VIEW v0 AS SELECT x, dt FROM a WHERE dt >= date_sub('${d}', 6);"
	for i := range 30 {
		job += fmt.Sprintf("CREATE TEMPORARY VIEW v%d AS SELECT * FROM v%d;", i+1, i)
	}
	job += "SELECT x FROM v20 WHERE dt = '${d}'"
	expect(t, advise(t, map[string]string{"ddl.sql": tables, "job.sql": job}, ttl.Options{}), "a.x=6")
}

func TestDoubtKeeps(t *testing.T) {
	const reader = "SELECT a.x FROM a JOIN b USING (dt) WHERE dt = '${d}'"
	for _, c := range []struct {
		file, content, want string
		complete            bool
	}{
		{"broken.sql", "SELECT y FROM a WHERE )", "a.x=unknown, a.y=unknown, b=0", true},
		{"pattern.sql", "SELECT y FROM default.a${suffix}", "a.y=unknown, b=0", true},
		{"any.sql", "SELECT y FROM ${source}", "a=0", false},
		{"example.sql", "-- hive -f example.sql -d source=tmp.scratch\nSELECT y FROM ${source}", "a=0", false},
		{"default.sh", "day=${1:-2020-01-01}\nhive -e \"SELECT y FROM a WHERE dt = '$day'\"", "a.y=unknown", true},
		{"mysql/dynamic.sql", "PREPARE s FROM @text; EXECUTE s;", "a=0", false},
		{"bloodline.yaml", "ttl: {exported: [a]}", "a.x=unknown, a.y=unknown, b.y=unread", true},
	} {
		t.Run(c.file, func(t *testing.T) {
			report := advise(t, map[string]string{"ddl.sql": tables, "job.sql": reader, c.file: c.content}, ttl.Options{})
			expect(t, report, c.want)
			if report.Complete != c.complete || c.complete != (len(report.Gaps) == 0) {
				t.Errorf("complete is %v, with the gaps %v", report.Complete, report.Gaps)
			}
		})
	}
}

func TestReadsUnderAnotherName(t *testing.T) {
	const project = `CREATE TABLE ods.a (x INT) PARTITIONED BY (dt STRING) LOCATION 'hdfs://nn:8020/data/first/';
CREATE TABLE ods.b (x INT) PARTITIONED BY (dt STRING);
SELECT 1 FROM ods.a JOIN ods.b USING (dt) WHERE dt = '${d}'`
	for _, c := range []struct{ sql, want string }{
		{"SELECT x FROM a", "ods.a=unknown, ods.b=0"},
		{"SELECT x FROM other.a", "ods.a=0"},
		{"CREATE TABLE a (x INT); SELECT x FROM a", "ods.a=0"},
		{"SELECT x FROM ods.b.branch_audit WHERE dt = date_sub('${d}', 5)", "ods.a=0, ods.b=5"},
		{"SELECT x FROM table_changes('ods.b', 1)", "ods.a=0, ods.b=unbounded"},
		{"SELECT x FROM parquet.`/data/first/dt=*`", "ods.a=unknown, ods.b=0"},
		{"SELECT x FROM parquet.`/warehouse/ods.db/b`", "ods.a=0, ods.b=unknown"},
		{"SELECT x FROM parquet.`/data/first_copy/a`", "ods.a=0, ods.b=0"},
		{"CREATE EXTERNAL TABLE e (x INT) LOCATION '/data/first'; SELECT x FROM e", "ods.a=unknown"},
		{"CREATE EXTERNAL TABLE e (x INT) LOCATION '/data/first'", "ods.a=0"},
		{"CREATE EXTERNAL TABLE e (y INT) PARTITIONED BY (dt STRING) LOCATION '/data/first'; SELECT y FROM e WHERE dt = date_sub('${d}', 9)", "ods.a=9, ods.a.x=9"},
		{"CREATE EXTERNAL TABLE e (x INT) LOCATION '/data/first'; SELECT ) FROM e", "ods.a=unknown"},
		{"CREATE TABLE e (x INT); ALTER TABLE e SET LOCATION '/user/hive/warehouse/ods.db/b/dt=1'; SELECT x FROM e", "ods.a=0, ods.b=unknown"},
		{"CREATE TEMPORARY VIEW v USING orc OPTIONS (path '/data/first'); SELECT x FROM v", "ods.a=unknown, ods.b=0"},
		{"SELECT x FROM read_files('/data/first/')", "ods.a=unknown, ods.b=0"},
		{"SELECT x FROM ods.b WHERE dt = date_sub('${d}', 4); ALTER TABLE ods.b RENAME COLUMN x TO y", "ods.b.y=4"},
		{"ALTER TABLE ods.b RENAME TO ods.c; SELECT x FROM ods.c WHERE dt = '${d}'; SELECT 1 FROM ods.b WHERE dt = date_sub('${d}', 6)", "ods.c=6"},
		{"SELECT sum(x) FROM from ods.b", "ods.b=unbounded"},
	} {
		t.Run(c.sql, func(t *testing.T) {
			expect(t, advise(t, map[string]string{"project.sql": project, "broken_or_not.sql": c.sql}, ttl.Options{}), c.want)
		})
	}
}

func TestMySQLRangePartitions(t *testing.T) {
	expect(t, advise(t, map[string]string{"mysql/all.sql": `
CREATE TABLE log (id INT, a INT, b INT, c INT, d INT, at DATETIME) PARTITION BY RANGE (TO_DAYS(at)) (PARTITION p VALUES LESS THAN MAXVALUE);
SELECT a FROM log WHERE at >= DATE_SUB(CURDATE(), INTERVAL 7 DAY);
SELECT b FROM log WHERE DATE_FORMAT(at, '%Y-%m') = DATE_FORMAT(NOW(), '%Y-%m');
SELECT c FROM log WHERE at >= CURDATE() - 7;
SELECT d FROM log WHERE TO_DAYS(NOW()) - TO_DAYS(at) <= 2;`}, ttl.Options{}), "log.a=7, log.b=30, log.c=unknown, log.d=2")
}

func TestRebuildAddsWindows(t *testing.T) {
	files := func() map[string]string {
		return map[string]string{"ddl.sql": tables, "jobs.sql": `
CREATE TABLE stage AS SELECT * FROM a WHERE dt >= date_sub('${d}', 6);
INSERT OVERWRITE b PARTITION (dt = '${d}') SELECT id, x, y FROM stage;
INSERT OVERWRITE c PARTITION (dt = '${d}') SELECT id, x, y FROM b WHERE dt >= date_sub('${d}', 29);`}
	}
	expect(t, advise(t, files(), ttl.Options{}), "a=6, b=29")
	expect(t, advise(t, files(), ttl.Options{Rebuild: true}), "a=35, a.x=35, b=29")
	cumulative := files()
	cumulative["self.sql"] = "INSERT OVERWRITE c PARTITION (dt = '${d}') SELECT id, x, y FROM c WHERE dt = date_sub('${d}', 1)"
	expect(t, advise(t, cumulative, ttl.Options{Rebuild: true}), "a=unbounded, b=unbounded")
}

// Each of the names fits each of the tables. Allocations stand for the work, since they do not vary with the machine.
func TestManyUnboundNamesCostLinearWork(t *testing.T) {
	work := func(jobs int) float64 {
		var sql strings.Builder
		for i := range jobs {
			fmt.Fprintf(&sql, "CREATE TABLE ods.t%[1]d (a int) PARTITIONED BY (dt string); INSERT INTO mart.x%[1]d SELECT a FROM ods.${source%[1]d};\n", i)
		}
		project := scantest.New(t, files{"jobs.sql": sql.String()})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		report, err := ttl.Advise(project.Graph, ttl.Options{Dir: project.Dir})
		runtime.ReadMemStats(&after)
		if got := briefs(report)["ods.t1"]; err != nil || got != "unknown" {
			t.Fatal(got, err)
		}
		return float64(after.Mallocs - before.Mallocs)
	}
	if ratio := work(1000) / work(100); ratio > 15 {
		t.Errorf("ten times the jobs take %.0f times the work", ratio)
	}
}

func TestLargePlansStayLinear(t *testing.T) {
	const last = 60
	shapes := map[string]string{
		"a": "SELECT l.x, l.dt FROM c%[1]d l JOIN c%[1]d r ON l.dt = r.dt",
		"b": "SELECT x, dt FROM c%[1]d WHERE dt <> '%[1]d' UNION ALL SELECT x, concat(dt, dt) FROM c%[1]d",
	}
	files := map[string]string{"ddl.sql": tables}
	for table, shape := range shapes {
		sql := "WITH c0 AS (SELECT x, dt FROM " + table + ")"
		for i := range last {
			sql += fmt.Sprintf(", c%d AS (%s)", i+1, fmt.Sprintf(shape, i))
		}
		files[table+".sql"] = fmt.Sprintf("%s SELECT x FROM c%d WHERE dt = '${d}'", sql, last)
	}
	files["c.sql"] = "SELECT x FROM c WHERE dt = '${d}'" + strings.Repeat(" OR dt = date_sub('${d}', 1) AND x = 1", 20_000)
	start := time.Now()
	got := briefs(advise(t, files, ttl.Options{}))
	if got["a"] != "0" || got["b"] != "unknown" || got["c"] != "1" || time.Since(start) > 2*time.Minute {
		t.Errorf("got %s, %s and %s after %v", got["a"], got["b"], got["c"], time.Since(start))
	}
}
