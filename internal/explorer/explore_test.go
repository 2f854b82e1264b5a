package explorer_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/lineage"
)

func open(t *testing.T, opts explorer.Options) *explorer.Snapshot {
	t.Helper()
	s, err := explorer.Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func shop(t *testing.T) (*explorer.Snapshot, *lineage.Graph) {
	t.Helper()
	opts := explorer.Options{Root: "../../fixtures/shop", GraphPath: filepath.Join(t.TempDir(), "graph.db")}
	project := scantest.Scan(t, opts.Root, opts.GraphPath)
	return open(t, opts), project.Graph
}

func project(t *testing.T, files map[string]string) (*explorer.Snapshot, string) {
	t.Helper()
	dir := scantest.New(t, files).Dir
	return open(t, explorer.Options{Root: dir}), dir
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

func refused(t *testing.T, err error, fault explorer.Fault, text string) {
	t.Helper()
	if r, ok := errors.AsType[*explorer.Refusal](err); !ok || r.Fault != fault || !strings.Contains(r.Message, text) {
		t.Errorf("got %v, want refusal %d with %q", err, fault, text)
	}
}

func name(r explorer.Ref) string {
	return strings.TrimRight(r.Table+"."+r.Column+":"+r.Key, ".:")
}

func tablesOf(d explorer.Diagram) (names []string) {
	for _, card := range d.Tables {
		names = append(names, card.Name)
	}
	return names
}

func card(d explorer.Diagram, table string) *explorer.Card {
	return d.Tables[slices.Index(tablesOf(d), table)]
}

// The path that is lit must be what the trace command finds, for every column, mode and direction.
func TestPathsAgreeWithTrace(t *testing.T) {
	s, g := shop(t)
	for _, table := range must(s.Neighbourhood(t.Context(), explorer.Question{})).Tables {
		for _, column := range table.Columns {
			for i := range 4 {
				start, down, mode := table.Name+"."+column.Name, i%2 == 1, graph.Mode(i/2)
				n := must(s.Neighbourhood(t.Context(), explorer.Question{Name: start, Upstream: !down, Downstream: down, Mode: mode, Limit: 100}))
				got, want := map[string]bool{}, map[string]bool{start: true}
				for _, ref := range n.Path {
					got[name(ref)] = true
				}
				for _, node := range must(g.Trace(start, lineage.TraceOptions{Down: down, Mode: []lineage.Mode{lineage.Origin, lineage.Affect}[mode]})).Nodes {
					want[node.Name] = true
				}
				if !maps.Equal(got, want) || n.Truncated {
					t.Errorf("%s, down %v, mode %d:\n got %v\nwant %v", start, down, mode, got, want)
				}
				for _, e := range slices.Concat(n.Edges, n.Links) {
					if !slices.Contains(tablesOf(n.Diagram), e.From.Table) || !slices.Contains(tablesOf(n.Diagram), e.To.Table) {
						t.Errorf("%s: an end of %v has no card", start, e)
					}
				}
			}
		}
	}
}

// hub is a table that 100 others are made from, and one more from each of those.
func hub() map[string]string {
	var sql strings.Builder
	sql.WriteString("CREATE TABLE a.hub (id INT, other INT);\n")
	for i := range 100 {
		column := "other"
		if i >= 50 {
			column = "id"
		}
		fmt.Fprintf(&sql, "CREATE TABLE b.t%02[1]d AS SELECT %[2]s FROM a.hub;\nCREATE TABLE c.t%02[1]d AS SELECT %[2]s FROM b.t%02[1]d;\n", i, column)
	}
	return map[string]string{"job.sql": sql.String()}
}

func TestNeighbourhoodIsBoundedAndSaysSo(t *testing.T) {
	s, _ := project(t, hub())
	ask := func(q explorer.Question) *explorer.Neighbourhood {
		q.Downstream = true
		return must(s.Neighbourhood(t.Context(), q))
	}
	n := ask(explorer.Question{Name: "a.hub", Depth: 2, Limit: 10})
	equal(t, "tables", tablesOf(n.Diagram), "[a.hub b.t00 b.t01 b.t02 b.t03 b.t04 b.t05 b.t06 b.t07 c.t00 c.t01]")
	equal(t, "more", []int{card(n.Diagram, "a.hub").MoreDownstream, card(n.Diagram, "b.t01").MoreDownstream, card(n.Diagram, "b.t02").MoreDownstream}, "[92 0 1]")

	more := explorer.Expansion{Table: "a.hub", Down: true}
	n = ask(explorer.Question{Name: "a.hub", Depth: 1, Limit: 10, Expand: []explorer.Expansion{more, more, {Table: "gone.table"}}})
	equal(t, "after two expansions", []int{len(n.Tables), card(n.Diagram, "a.hub").MoreDownstream}, "[25 76]")

	n = ask(explorer.Question{Name: "a.hub.id", Limit: 2})
	equal(t, "a path that is cut", fmt.Sprint(tablesOf(n.Diagram), n.Truncated), "[a.hub b.t50 b.t51] true")
	n = ask(explorer.Question{Name: "a.hub.id", Limit: 2, Expand: []explorer.Expansion{more}})
	equal(t, "expanded along the path", fmt.Sprint(len(n.Tables), len(n.Edges)), "11 10")

	n = ask(explorer.Question{Depth: 2, Limit: 10})
	if n.Table == "" || len(n.Tables) > 11 {
		t.Errorf("a large graph without a name has the centre %q and %d tables", n.Table, len(n.Tables))
	}
	_, err := s.Neighbourhood(t.Context(), explorer.Question{Name: "a.hubb"})
	refused(t, err, explorer.NotFound, "did you mean a.hub")
	_, err = s.Neighbourhood(t.Context(), explorer.Question{Column: "a.hub"})
	refused(t, err, explorer.Invalid, "is a table")
}

func TestPathKeepsApartTheUsersOfAScratchTable(t *testing.T) {
	job := func(name string) string {
		return fmt.Sprintf("INSERT OVERWRITE TABLE tmp.work SELECT v FROM a.%[1]s; CREATE TABLE b.%[1]s AS SELECT v FROM tmp.work;", name)
	}
	s, _ := project(t, map[string]string{"ddl.sql": "CREATE TABLE tmp.work (v INT);", "one.sql": job("one"), "two.sql": job("two")})
	n := must(s.Neighbourhood(t.Context(), explorer.Question{Name: "a.one.v", Downstream: true, Limit: 10}))
	equal(t, "reach", *n.Reach, "{2 2 {2 [{tmp.work 1} {b.one 1}]} true}")
}

func TestAnchorFindsItsTextOrNothing(t *testing.T) {
	const line = "INSERT INTO a.u SELECT abs(v) FROM a.t;\n"
	s, dir := project(t, map[string]string{"job.sql": line + line})
	at := must(s.Neighbourhood(t.Context(), explorer.Question{Name: "a.u", Column: "a.t.v", Downstream: true, Limit: 5})).Edges[1].Place
	anchor := must(s.Source(at, "")).Anchor
	for edited, want := range map[string]string{
		"-- 注释\r\n" + line + "\n" + line:              "4 abs(v) false",
		line + line + line:                            "2  true", // it could be any of three
		line + strings.Replace(line, "abs", "exp", 1): "2  true",
		"SELECT 1": "1  true",
	} {
		scantest.Write(t, dir, map[string]string{"job.sql": edited})
		scantest.Scan(t, dir, filepath.Join(dir, ".bloodline", "graph.db"))
		s = open(t, explorer.Options{Root: dir})
		x := must(s.Source(at, anchor))
		equal(t, edited, fmt.Sprintf("%d %s %v", x.Line, x.Marked, x.Lost), want)
		equal(t, "a damaged anchor", must(s.Source(at, "0-0--1-1-9999-5")).Lost, "true")
	}
}

func TestALocationHasNoPassword(t *testing.T) {
	s, _ := project(t, map[string]string{"job.sql": "CREATE TABLE a.t (v INT) LOCATION 's3a://me:hush@bucket/t';"})
	location := must(s.Neighbourhood(t.Context(), explorer.Question{Name: "a.t"})).Tables[0].Location
	equal(t, location, []bool{strings.Contains(location, "hush"), strings.HasSuffix(location, "bucket/t")}, "[false true]")
}

func TestGapsAndBrokenTagsAreNamed(t *testing.T) {
	s, _ := project(t, map[string]string{
		"job.sql":        "CREATE TABLE a.t (id INT);\nINSERT INTO a.t SELECT id FROM WHERE;",
		"bloodline.yaml": "tag_files: [gone.csv]",
	})
	_, err := s.Tags(t.Context())
	if err == nil {
		t.Fatal("a missing tag file is no error")
	}
	for _, start := range []string{"a.t", "a.t.id"} {
		n := must(s.Neighbourhood(t.Context(), explorer.Question{Name: start, Upstream: true}))
		if n.Gaps.Total != 1 || n.Gaps.First[0].Place.Line != 2 || !strings.Contains(n.TagsMissing, "gone.csv") {
			t.Errorf("%s: gaps %v, tags %q", start, n.Gaps, n.TagsMissing)
		}
	}
}

func TestSearch(t *testing.T) {
	s, _ := project(t, map[string]string{
		"bloodline.yaml": "tags: {pii.phone: {columns: [ods.users.phone], becomes: {md5: pii.hashed}}, where: {columns: ['ods.*.home_phone:$.zone']}}",
		"ddl.sql": "CREATE TABLE ods.users (id INT, phone STRING, tel STRING COMMENT 'Old Phone 手机号', `a.b c` INT) COMMENT 'Customers';" +
			"CREATE TABLE ods.phones (id INT, home_phone STRING, iphone STRING); CREATE TABLE dwd.users_copy (phone STRING);",
	})
	search := func(query string, limit int) string {
		for {
			if found := must(s.Search(t.Context(), explorer.Paging{Query: query, Limit: limit})); !found.Pending {
				names := fmt.Sprint(found.Total)
				for _, m := range found.Items {
					names += " " + m.Name
				}
				return names
			}
		}
	}
	for query, want := range map[string]string{
		"phone":           "8 ods.users.phone dwd.users_copy.phone ods.phones pii.phone ods.phones.home_phone ods.phones.home_phone:$.zone ods.phones.iphone ods.users.tel",
		"zone":            "1 ods.phones.home_phone:$.zone",
		"USERS.Ph":        "3 ods.users.phone dwd.users_copy.phone ods.users.tel",
		"dwd phone":       "1 dwd.users_copy.phone",
		"`ods`.`users`.i": "1 ods.users.id",
		"手机":              "1 ods.users.tel",
		"customers":       "1 ods.users",
		"a.b c":           "1 ods.users.a.b c",
		"phone dwd":       "1 dwd.users_copy.phone",
		"phone home":      "2 ods.phones.home_phone ods.phones.home_phone:$.zone",
		"dwd":             "2 dwd dwd.users_copy",
		"hashed":          "1 pii.hashed",
		"nothing":         "0",
		" ":               "0",
	} {
		equal(t, query, search(query, 20), want)
	}
	next := must(s.Search(t.Context(), explorer.Paging{Query: "phone", Offset: 2, Limit: 1}))
	equal(t, "the third", next.Items[0].Name, "ods.phones")
	_, err := s.Search(t.Context(), explorer.Paging{Query: strings.Repeat("a.", 17), Limit: 1})
	refused(t, err, explorer.Invalid, "at most 16 words")
	equal(t, "the best two", search("phone", 2), "8 ods.users.phone dwd.users_copy.phone")
}

func TestSourceMarksTheExpressionHoweverTheFileWasSaved(t *testing.T) {
	const sql = "-- 用户的电话号码，已经清洗过\nCREATE TABLE a.u AS\nSELECT '名字' AS 名, lower(mail) AS m\nFROM a.t;\n"
	for how, content := range map[string]string{
		"plain": sql, "bom": "\uFEFF" + sql, "crlf": strings.ReplaceAll(sql, "\n", "\r\n"), "cr": strings.ReplaceAll(sql, "\n", "\r"),
		"utf-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sql)),
		"gbk":    must(simplifiedchinese.GBK.NewEncoder().String(sql)),
	} {
		s, _ := project(t, map[string]string{"job.sql": content})
		at := must(s.Neighbourhood(t.Context(), explorer.Question{Name: "a.u.m", Upstream: true, Limit: 5})).Edges[0].Place
		x := must(s.Source(at, ""))
		equal(t, how, fmt.Sprint(x.Marked, x.FirstLine, x.Line, x.Whole, x.Before+x.Marked+x.After == sql), "lower(mail)1 3 true true")
		equal(t, how, must(s.Source(explorer.Place{File: "job.sql", Line: 4}, "")).Marked, "FROM a.t;")
	}
}

func TestSourceGivesOnlyWhatWasScanned(t *testing.T) {
	s, dir := project(t, map[string]string{
		"long.sql": strings.Repeat("SELECT 1;\n", 1000), "line.sql": "SELECT '" + strings.Repeat("长", 100_000) + "';",
		"edited.sql": "SELECT 1;", "linked.sql": "SELECT 1;", "gone.sql": "SELECT 1;", "notes.txt": "private", "bloodline.yaml": "",
	})
	x := must(s.Source(explorer.Place{File: "long.sql", Line: 500}, ""))
	equal(t, "a long file", fmt.Sprint(x.FirstLine, strings.Count(x.After, "\n"), x.Whole), "350 151 false")
	x = must(s.Source(explorer.Place{File: "line.sql", Start: 150_000, End: 150_004}, ""))
	if text := x.Before + x.Marked + x.After; len(text) > 70_000 || strings.Trim(text, "长") != "" {
		t.Errorf("a long line gives %d bytes, or is cut within a character", len(text))
	}
	_, err := s.Source(explorer.Place{File: "long.sql", Line: 2000}, "")
	refused(t, err, explorer.Invalid, "no line 2000")
	_, err = s.Source(explorer.Place{File: "long.sql", Start: 5, End: 1 << 20}, "")
	refused(t, err, explorer.Invalid, "within the file")

	scantest.Write(t, dir, map[string]string{"edited.sql": "SELECT 2;", "new.sql": "SELECT 1;"})
	linked := filepath.Join(dir, "linked.sql")
	if err := errors.Join(os.Remove(filepath.Join(dir, "gone.sql")), os.Remove(linked), os.Symlink("notes.txt", linked)); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"notes.txt", "bloodline.yaml", "new.sql", ".bloodline/graph.db", "../" + filepath.Base(dir) + "/notes.txt", filepath.Join(dir, "notes.txt"), ""} {
		_, err := s.Source(explorer.Place{File: file, Line: 1}, "")
		refused(t, err, explorer.NotFound, "not among the files")
	}
	for _, file := range []string{"edited.sql", "linked.sql", "gone.sql"} {
		_, err := s.Source(explorer.Place{File: file, Line: 1}, "")
		refused(t, err, explorer.Changed, "has changed")
	}
}

func TestTags(t *testing.T) {
	s, _ := shop(t)
	tags := must(s.Tags(t.Context())).Tags
	equal(t, "pii.email", tags[2], "{pii.email 8 8 2 0 [hash] [{ods 2} {dwd 2} {ads 2} {dws 2}]}")
	var via []string
	for _, hop := range must(s.Tagged(t.Context(), "pii.hashed", explorer.Paging{Limit: 5})).Items[0].Via {
		via = append(via, fmt.Sprintln(hop.Tag, hop.Kind, hop.Place.File, hop.Place.Scanned))
	}
	equal(t, "why", strings.Join(via, ""), "pii.phone declared bloodline.yaml true\npii.phone transformation jobs/dwd/users.sql true\npii.hashed transformation jobs/ads/customer_profile.sql true\n")
	page := must(s.Tagged(t.Context(), "pii.email", explorer.Paging{Query: "USERS.", Offset: 1, Limit: 5}))
	equal(t, "a page", fmt.Sprintln(page.Total, len(page.Items), page.Items[0].Name), "2 1 dwd.users.email\n")
	_, err := s.Tagged(t.Context(), "nope", explorer.Paging{})
	refused(t, err, explorer.NotFound, "no tag")
}

func TestRetentionIsSortedBySaving(t *testing.T) {
	s, dir := project(t, map[string]string{
		"bloodline.yaml": "vars: {d: {run_date: yyyy-MM-dd}}\nttl: {retention: {a.big: 20, a.old: 100, a.short: 3}}",
		"sizes.csv":      "name,bytes_per_day\na.big,1000\na.old,1\n",
		"job.sql": `CREATE TABLE a.big (v INT) PARTITIONED BY (dt STRING); CREATE TABLE a.old (v INT, unused INT) PARTITIONED BY (dt STRING);
			CREATE TABLE a.short (v INT) PARTITIONED BY (dt STRING); CREATE TABLE a.idle (v INT) PARTITIONED BY (dt STRING);
			SELECT v FROM a.big WHERE dt >= date_sub('${d}', 9);
			SELECT v FROM a.old WHERE dt = '${d}';
			SELECT v FROM a.short WHERE dt >= date_sub('${d}', 6);`,
	})
	list := func(s *explorer.Snapshot, status string) (rows []string) {
		for _, k := range must(s.Retention(t.Context(), status, explorer.Paging{Limit: 10})).Items {
			rows = append(rows, fmt.Sprint(k.Name, " ", k.SavedDays, k.SavedBytes))
		}
		return rows
	}
	equal(t, "by days", list(s, ""), "[a.old 99 0 a.big 10 0 a.short 0 0 a.idle 0 0]")
	equal(t, "too short", list(s, "too_short"), "[a.short 0 0]")
	equal(t, "by bytes", list(open(t, explorer.Options{Root: dir, SizesPath: filepath.Join(dir, "sizes.csv")}), "bounded"), "[a.big 10 10000 a.old 99 99 a.short 0 0]")
	old := must(s.Retention(t.Context(), "", explorer.Paging{Limit: 1})).Items[0]
	equal(t, "reader and columns", fmt.Sprintln(old.Because.Line, old.Columns[0].Names, old.Columns[0].Status), "4 [unused] unread\n")
	_, err := s.Retention(t.Context(), "nope", explorer.Paging{})
	refused(t, err, explorer.Invalid, "no status")
}

func TestCoveragePutsErrorsFirst(t *testing.T) {
	s, _ := project(t, map[string]string{"a.sql": "SELECT v FROM x.one;\nSELECT v FROM x.two;", "b.sql": "SELECT FROM;"})
	c := must(s.Coverage(t.Context(), "", explorer.Paging{Limit: 10}))
	equal(t, "causes", fmt.Sprintln(c.Causes[0].Code, c.Causes[1].Code, c.Causes[1].Count, c.Causes[1].Fix != "", c.Total, c.Items[0].Place.File), "syntax unknown-table 2 true 3 b.sql\n")
	c = must(s.Coverage(t.Context(), "unknown-table", explorer.Paging{Query: "x.two", Limit: 10}))
	equal(t, "filtered", fmt.Sprint(c.Total, c.Items[0].Place.Line), "1 2")
}

func TestPlayground(t *testing.T) {
	s, _ := shop(t)
	const sql = "SELECT '名' AS n, upper(tel) AS t FROM dwd.users WHERE city = 'x'; SELECT nope FROM dim.regions"
	o := must(s.Try(t.Context(), explorer.Trial{SQL: sql}))
	var edges []string
	for _, e := range o.Lineage.Edges {
		edges = append(edges, fmt.Sprintln(name(e.From), e.Kind, name(e.To), sql[e.Place.Start:e.Place.End]))
	}
	equal(t, "edges", strings.Join(edges, ""), "dwd.users.tel transformation result.t upper(tel)\ndwd.users.city filter result city = 'x'\n")
	equal(t, "tables", tablesOf(o.Lineage), "[result dwd.users result 2 dim.regions]")
	equal(t, "diagnostics", o.Diagnostics[0].Code, "unknown-column")

	for role, want := range map[string]string{"analyst": "true true", "dpo": "true false", "support": "false true"} {
		o = must(s.Try(t.Context(), explorer.Trial{SQL: "SELECT tel FROM dwd.users", Role: role}))
		equal(t, role+" is allowed, and masked", fmt.Sprint(o.Permissions.Allowed, len(o.Mask.Changes) > 0), want)
	}
	o = must(s.Try(t.Context(), explorer.Trial{SQL: "SELECT tel FROM dwd.users", Role: "nobody"}))
	equal(t, "an unknown role", fmt.Sprint(o.Permissions.Allowed, o.Mask.Refused), "false true")
	_, err := s.Try(t.Context(), explorer.Trial{Dialect: "oracle"})
	refused(t, err, explorer.Invalid, "no dialect")
}

func TestALongPassIsPendingAndGoesOn(t *testing.T) {
	s, _ := shop(t)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Retention(impatient, "", explorer.Paging{}); err != nil && !errors.Is(err, explorer.ErrPending) {
		t.Fatal(err)
	}
	equal(t, "waited for", must(s.Retention(t.Context(), "", explorer.Paging{})).Total, "24")
	equal(t, "once it is done", must(s.Retention(impatient, "", explorer.Paging{})).Total, "24")
}

func TestDigestKeepsWhatIsKeptTooBriefly(t *testing.T) {
	sql := "CREATE TABLE z.short (v INT) PARTITIONED BY (dt STRING); SELECT v FROM z.short;\n"
	for i := range 1010 {
		sql += fmt.Sprintf("CREATE TABLE a.t%[1]d (v INT) PARTITIONED BY (dt STRING); SELECT v FROM a.t%[1]d WHERE dt = current_date;\n", i)
	}
	s, _ := project(t, map[string]string{"job.sql": sql, "bloodline.yaml": `ttl: {retention: {"*.*": 30}}`})
	r := must(s.Digest(t.Context(), "", 1)).Retention
	equal(t, "listed", fmt.Sprintln(r.Total, len(r.Items), r.Items[len(r.Items)-1].Name), "1011 1001 z.short\n")
}

func TestDigestIsCapped(t *testing.T) {
	s, _ := project(t, hub())
	d := must(s.Digest(t.Context(), "", 30))
	equal(t, "capped", fmt.Sprint(len(d.Graph.Tables), d.Status.Tables, card(d.Graph, "a.hub").MoreDownstream), "30 201 71")
	d = must(s.Digest(t.Context(), "b.t07", 30))
	equal(t, "chosen", fmt.Sprint(tablesOf(d.Graph), len(d.Graph.Edges)), "[a.hub b.t07 c.t07] 2")
	_, err := s.Digest(t.Context(), "z.*", 30)
	refused(t, err, explorer.NotFound, "no table matches")
}
