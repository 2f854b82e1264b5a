package tags_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/tags"
)

// TestTagsFollowATableByAllOfItsNames tags ods.u.tel. The parts of sql, between bars, are files.
func TestTagsFollowATableByAllOfItsNames(t *testing.T) {
	const (
		users    = "CREATE TABLE ods.u (id INT, tel STRING, city STRING);|"
		located  = "CREATE TABLE ods.u (id INT, tel STRING, city STRING) USING parquet LOCATION 'hdfs://nn:8020/wh/u';|"
		contacts = "CREATE TABLE dw.c (id INT, num STRING, town STRING);|"
	)
	// want lists what is tagged beside ods.u.tel, with "?" after a name that is only possibly tagged.
	for _, c := range []struct{ name, config, sql, want string }{
		{"two catalogs", "", users + "CREATE TABLE dev.s.o AS SELECT tel x FROM ods.u|CREATE TABLE prod.s.o AS SELECT city x FROM ods.u|" +
			"CREATE TABLE a.p AS SELECT x FROM prod.s.o|USE CATALOG dev; USE s; CREATE TABLE d AS SELECT x FROM o", "dev.s.o.x s.d.x"},
		{"no catalog may be either", "", users + "CREATE TABLE dev.s.o AS SELECT tel x FROM ods.u|CREATE TABLE prod.s.o (x INT)|CREATE TABLE a.p AS SELECT x FROM s.o",
			"a.p.x? dev.s.o.x s.o.x?"},
		{"default catalog", "default_catalog: prod", users + "CREATE TABLE dev.s.o AS SELECT tel x FROM ods.u|CREATE TABLE s.o (x INT)|" +
			"CREATE TABLE a.p AS SELECT x FROM s.o|CREATE TABLE a.q AS SELECT tel FROM prod.ods.u", "a.q.tel dev.s.o.x"},
		{"one catalog", "", users + "CREATE TABLE a.p AS SELECT tel FROM prod.ods.u|CREATE TABLE a.q AS SELECT tel FROM spark_catalog.ods.u", "a.p.tel a.q.tel"},
		{"branch", "", users + contacts + "INSERT INTO dw.c.branch_x SELECT * FROM cat.ods.u.tag_old|CREATE TABLE a.p AS SELECT num, _change_type FROM dw.c.changes", "a.p.num dw.c.num"},
		{"branch without DDL", "", users + "INSERT INTO dw.x SELECT tel FROM ods.u|CREATE TABLE a.p AS SELECT tel FROM dw.x.branch_a", "a.p.tel? dw.x.tel x.branch_a.tel?"},
		{"a table named like a branch", "", users + "CREATE TABLE main.hr.branch_offices AS SELECT tel FROM ods.u", "hr.branch_offices.tel"},

		{"variable target, by position", "", users + contacts + "INSERT INTO ${db}.c SELECT id, city, tel FROM ods.u", "${db}.c.tel? dw.c.town?"},
		{"variable target, repeated names", "", users + contacts + "INSERT INTO ${db}.c SELECT id, id, tel FROM ods.u", "${db}.c.tel? dw.c.town?"},
		{"variable target without DDL", "", users + "CREATE TABLE bak.s_${day} AS SELECT tel FROM ods.u|CREATE TABLE a.p AS SELECT tel FROM bak.s_1", "a.p.tel? bak.s_${day}.tel? bak.s_1.tel?"},
		{"two variables", "", users + "CREATE TABLE bak.s_${a} AS SELECT tel FROM ods.u|CREATE TABLE a.p AS SELECT tel FROM ${db}.s_${b}|CREATE TABLE a.q AS SELECT tel FROM bak.t_${b}",
			"${db}.s_${b}.tel? a.p.tel? bak.s_${a}.tel?"},
		{"a variable does not join its tables", "", users + "CREATE TABLE dw.u (id INT, tel STRING)|INSERT INTO ${db}.u SELECT 1, 'x'|SELECT tel FROM ${db}.u", "${db}.u.tel?"},
		{"only a variable names it", "", "CREATE TABLE a.p AS SELECT tel FROM ${db}.u", "${db}.u.tel? a.p.tel?"},
		{"bare name", "", users + "CREATE TABLE a.p AS SELECT tel FROM u", "a.p.tel? default.u.tel?"},

		{"same folder, by name", "", located + "CREATE TABLE s.u (city STRING, tel STRING) USING parquet OPTIONS (path '/wh/u/')", "s.u.tel"},
		{"another folder", "", located + "CREATE TABLE s.u (tel STRING) USING parquet LOCATION '/wh/u_old'", ""},
		{"partition", "", located + "CREATE TABLE s.u (tel STRING) PARTITIONED BY (d STRING) STORED AS PARQUET|ALTER TABLE s.u ADD IF NOT EXISTS PARTITION (d = '${d}') LOCATION '/wh/u/d=${d}'", "s.u.tel"},
		{"root in a variable", "", located + "CREATE TABLE s.u (tel STRING) USING parquet LOCATION '${root}/u'", "s.u.tel?"},
		{"warehouse", "", users + "CREATE TABLE a.p AS SELECT tel FROM orc.`/user/hive/warehouse/ods.db/u/*`", "a.p.tel orc./user/hive/warehouse/ods.db/u/*.tel"},
		{"database's folder", "", users + "CREATE DATABASE ods LOCATION '/lake/raw'|CREATE TABLE a.p AS SELECT tel FROM parquet.`/lake/raw/u`", "a.p.tel parquet./lake/raw/u.tel"},
		{"directory, by position", "", users + "INSERT OVERWRITE DIRECTORY '/o' SELECT tel, id FROM ods.u|CREATE EXTERNAL TABLE s.e (id STRING, tel STRING) STORED AS TEXTFILE LOCATION '/o'", "s.e.id text./o.tel"},
		{"whole lines", "", users + "INSERT OVERWRITE DIRECTORY '/o' USING json SELECT id, tel FROM ods.u|CREATE EXTERNAL TABLE s.e (line STRING) LOCATION '/o'", "json./o.tel s.e.line?"},
		{"one path, two formats", "", users + "INSERT INTO delta.`/o` SELECT tel FROM ods.u|CREATE TABLE a.p AS SELECT tel FROM parquet.`/o/`", "a.p.tel delta./o.tel"},
		{"read_files", "", users + "INSERT OVERWRITE DIRECTORY '/o' USING csv SELECT id, tel FROM ods.u|" +
			"CREATE TABLE a.p AS SELECT * FROM read_files('/o', format => 'csv', schema => 'k INT COMMENT \"key\", v STRING')", "a.p.v csv./o.tel csv./o.v"},
		{"load", "", users + contacts + "EXPORT TABLE ods.u TO '/o'|IMPORT TABLE dw.c FROM '/o'", "dw.c.num? files./o.num? files./o.tel"},
		{"folders side by side", "", located + "CREATE TABLE s.v (tel STRING) USING parquet LOCATION '/wh/v'|SELECT tel FROM parquet.`/wh`", "parquet./wh.tel?"},
		{"failed reader of a path", "", located + contacts + "INSERT INTO dw.c SELECT ) FROM parquet.`/wh/u`", "dw.c.id? dw.c.num? dw.c.town? parquet./wh/u.*?"},

		{"scratch table that a trigger fills", "dialect: mysql", "CREATE TABLE ods.u (id INT, tel TEXT); CREATE TABLE a.w (v TEXT); CREATE TABLE a.k (id INT);" +
			"CREATE TRIGGER a.fill AFTER INSERT ON a.k FOR EACH ROW INSERT INTO w SELECT tel FROM ods.u|" +
			"TRUNCATE a.w; INSERT INTO a.k VALUES (1); CREATE TABLE a.p AS SELECT v FROM a.w", "a.p.v a.w.v"},
		{"row that a trigger sets", "dialect: postgres", "CREATE TABLE ods.u (id int, tel text); CREATE TABLE a.k (id int, x text, y text, z text)|" +
			"CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.x := (SELECT tel FROM ods.u); SELECT tel, id INTO NEW.y, NEW.z FROM ods.u; RETURN NEW; END $$|" +
			"CREATE TRIGGER fill BEFORE INSERT ON a.k FOR EACH ROW EXECUTE FUNCTION fill()", "a.k.x? a.k.y?"},
		{"row that a trigger returns", "dialect: postgres", "CREATE TABLE ods.u (tel text); CREATE TABLE a.k (x text)|" +
			"CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE r record; BEGIN SELECT * INTO r FROM ods.u; RETURN r; END $$|" +
			"CREATE TRIGGER fill BEFORE INSERT ON a.k FOR EACH ROW EXECUTE FUNCTION fill()", "a.k.x?"},
		{"transition table", "dialect: postgres", "CREATE TABLE ods.u (id int, tel text); CREATE TABLE a.k (id int, x text)|" +
			"CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO a.k SELECT id, tel FROM fresh; RETURN NULL; END $$|" +
			"CREATE TRIGGER fill AFTER INSERT ON ods.u REFERENCING NEW TABLE AS fresh EXECUTE FUNCTION fill()", "a.k.x public.fresh.tel"},
		{"search vector", "dialect: postgres", "CREATE TABLE ods.u (id int, tel text, words tsvector)|" +
			"CREATE TRIGGER fill BEFORE INSERT ON ods.u FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.simple', tel)", "ods.u.words"},
		{"type changed using another column", "dialect: postgres", "CREATE TABLE ods.u (n int, tel text)|ALTER TABLE ods.u ALTER n TYPE text USING tel", "ods.u.n"},

		{"renamed twice", "", users + "ALTER TABLE ods.u RENAME COLUMN tel TO m|ALTER TABLE ods.u CHANGE m n STRING|CREATE TABLE a.p AS SELECT n FROM ods.u", "a.p.n ods.u.m ods.u.n"},
		{"tagged under its new name", "migrations: ['*.sql']", "CREATE TABLE ods.u (old STRING)|CREATE TABLE a.p AS SELECT old FROM ods.u|ALTER TABLE ods.u RENAME COLUMN old TO tel", "a.p.old ods.u.old"},
		{"table's former name", "", "CREATE TABLE ods.o (tel STRING)|CREATE TABLE a.p AS SELECT tel FROM ods.o|ALTER TABLE ods.o RENAME TO ods.u", "a.p.tel? ods.o.tel?"},
		{"second definition", "", users + contacts + "CREATE VIEW a.v AS SELECT id, city a, city b FROM ods.u|ALTER VIEW a.v AS SELECT id, city a, tel c FROM ods.u|INSERT INTO dw.c SELECT * FROM a.v",
			"a.v.b? a.v.c dw.c.town?"},
		{"updatable view", "dialect: mysql", users + contacts + "CREATE VIEW a.v AS SELECT town t, num n FROM dw.c|CREATE VIEW a.w AS SELECT * FROM a.v|UPDATE a.w, ods.u SET t = tel", "a.v.t a.w.t dw.c.town"},

		{"scratch table", "", users + "CREATE TABLE t.w (v STRING)|INSERT OVERWRITE TABLE t.w SELECT tel FROM ods.u; CREATE TABLE a.p AS SELECT v FROM t.w|" +
			"TRUNCATE TABLE t.w; INSERT INTO t.w SELECT city FROM ods.u; CREATE TABLE a.q AS SELECT v FROM t.w|CREATE TABLE a.r AS SELECT v FROM t.w", "a.p.v a.r.v t.w.v"},
		{"used twice in one job", "", users + "CREATE OR REPLACE TABLE t.w AS SELECT tel v FROM ods.u; CREATE TABLE a.p AS SELECT v FROM t.w;" +
			"CREATE OR REPLACE TABLE t.w AS SELECT city v FROM ods.u; CREATE TABLE a.q AS SELECT v FROM t.w", "a.p.v t.w.v"},
		{"refilled by a sourced file", "", users + "INSERT INTO t.w SELECT tel FROM ods.u|CREATE TABLE t.w (v STRING)|TRUNCATE TABLE t.w;\nsource f1.sql;\nCREATE TABLE a.q AS SELECT v FROM t.w", "a.q.v t.w.v"},
		{"time travel", "dialect: spark", users + "CREATE TABLE t.w AS SELECT tel v FROM ods.u|TRUNCATE TABLE t.w; CREATE TABLE a.q AS SELECT v FROM t.w VERSION AS OF 1;" +
			"CREATE TABLE a.r AS SELECT v FROM t.w.tag_old; CREATE TABLE a.s AS SELECT v FROM t.w", "a.q.v a.r.v t.w.v"},
		{"replaced columns", "", users + "ALTER TABLE ods.u REPLACE COLUMNS (id INT, num STRING, city STRING)|CREATE TABLE a.p AS SELECT num, city FROM ods.u", "a.p.num ods.u.num"},
		{"moved column", "", "CREATE TABLE ods.u (id INT, tel STRING, city STRING); ALTER TABLE ods.u CHANGE city city STRING AFTER id|CREATE TABLE a.p AS SELECT id, city FROM ods.u", "a.p.city? ods.u.city?"},
		{"moved column, MySQL", "dialect: mysql", users + "ALTER TABLE ods.u CHANGE city city TEXT AFTER id|CREATE TABLE a.p AS SELECT city FROM ods.u", ""},
		{"merge table", "dialect: mysql", users + contacts + "CREATE TABLE a.m (id INT, n TEXT, city TEXT) ENGINE=MERGE UNION=(ods.u, dw.c)|" +
			"CREATE TABLE a.n (id INT, tel TEXT, city TEXT); ALTER TABLE a.n ENGINE=MERGE UNION=(ods.u)", "a.m.n? a.n.tel"},
		{"one HBase table", "", "CREATE TABLE ods.u (id INT, tel STRING) STORED BY 'HBaseStorageHandler' WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:t')|" +
			"CREATE EXTERNAL TABLE s.h (k INT, n STRING) STORED BY 'HBaseStorageHandler' TBLPROPERTIES ('hbase.table.name' = 'default:ods.u')|" +
			"CREATE EXTERNAL TABLE s.o (k INT, n STRING) STORED BY 'HBaseStorageHandler' TBLPROPERTIES ('hbase.table.name' = 'other')", "s.h.k? s.h.n?"},
		{"restored", "dialect: spark", users + "CREATE TABLE t.w AS SELECT tel v FROM ods.u|TRUNCATE TABLE t.w; RESTORE TABLE t.w TO VERSION AS OF 1; CREATE TABLE a.q AS SELECT v FROM t.w", "a.q.v t.w.v"},
		{"any table of another engine", "", users + "CREATE TABLE bak.u_${day} AS SELECT tel FROM ods.u|CREATE TABLE a.p AS SELECT tel FROM mysql.${db}.${t}", "bak.u_${day}.tel?"},
		{"not surely emptied", "", users + "CREATE TABLE t.w AS SELECT tel v FROM ods.u|BEGIN IF 1 > 0 THEN TRUNCATE TABLE t.w; END IF; CREATE TABLE a.p AS SELECT v FROM t.w; END|" +
			"CREATE TABLE IF NOT EXISTS t.w (v STRING); CREATE TABLE a.q AS SELECT v FROM t.w|TRUNCATE TABLE t.w PARTITION (d = 1); CREATE TABLE a.r AS SELECT v FROM t.w", "a.p.v a.q.v a.r.v t.w.v"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{"bloodline.yaml": "tags: {p: {columns: [ods.u.tel]}}\n" + c.config}
			for i, content := range strings.Split(c.sql, "|") {
				files[fmt.Sprintf("f%d.sql", i)] = content
			}
			p := scantest.New(t, files)
			report, err := tags.Propagate(p.Graph, tags.Options{Dir: p.Dir})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, tagged := range report.Tags {
				if tagged.Guessed {
					got = append(got, tagged.Name+"?")
				} else if tagged.Name != "ods.u.tel" {
					got = append(got, tagged.Name)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s\n%v", got, c.want, p.Summary.Diagnostics)
			}
		})
	}
}
