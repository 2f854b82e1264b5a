//go:build engines

package tags_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
)

// marker is planted in the one tagged column. Where it turns up after a run is the truth.
const marker = "MARKER"

// pipeline is a small generated repository, with the statements that really run it.
type pipeline struct {
	*rand.Rand
	// db is its database, and dir the folder of its files. warehouse is where Spark keeps tables that name no folder.
	db, dir, warehouse string
	// text is the type of every column.
	text string
	// jobs are in the order that they run in. The scan gets them under shuffled names.
	jobs []job
	// readable are the relations that later jobs may read, and tables those that are looked at in the end.
	readable []relation
	tables   []string
	serial   int
}

// job is a file. Its variables get values only when it runs.
type job struct {
	statements []string
	values     map[string]string
}

// relation is something to put after FROM.
type relation struct {
	name    string
	columns []string
	// setUp must come first in a job that reads it, and values are those of the variables in its name.
	setUp  []string
	values map[string]string
}

// The pool is small, so that the same name often means different values at the two ends of a file or a variable.
var columnPool = []string{"ka", "kb", "kc", "kd"}

func (p *pipeline) pick(options ...string) string { return options[p.IntN(len(options))] }

func (p *pipeline) fresh(prefix string) string {
	p.serial++
	return fmt.Sprint(prefix, p.serial)
}

func (p *pipeline) freshTable() string { return p.db + "." + p.fresh("t") }

func (p *pipeline) freshPath() string { return filepath.Join(p.dir, p.fresh("out")) }

func (p *pipeline) names() []string {
	names := slices.Clone(columnPool)
	p.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:3]
}

func (p *pipeline) definition(columns []string) string {
	return "(" + strings.Join(columns, " "+p.text+", ") + " " + p.text + ")"
}

func (p *pipeline) add(values map[string]string, statements ...string) {
	p.jobs = append(p.jobs, job{statements: statements, values: values})
}

func (p *pipeline) made(table string, columns []string) {
	p.readable = append(p.readable, relation{name: table, columns: columns})
	p.tables = append(p.tables, table)
}

// read picks a relation, the newest more often, and starts a job that selects three columns of it under some names.
func (p *pipeline) read(names []string) (query string, j job) {
	from := p.readable[max(p.IntN(len(p.readable)), len(p.readable)-1-p.IntN(3))]
	items := make([]string, len(names))
	for i, column := range p.Perm(len(names)) {
		items[i] = from.columns[column] + " AS " + names[i]
	}
	j = job{statements: slices.Clone(from.setUp), values: map[string]string{}}
	for name, value := range from.values {
		j.values[name] = value
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from.name, j
}

// fill adds a job that puts a query into a statement, in the place of %s.
func (p *pipeline) fill(statement string, names []string, values map[string]string) {
	query, j := p.read(names)
	j.statements = append(j.statements, fmt.Sprintf(statement, query))
	for name, value := range values {
		j.values[name] = value
	}
	p.jobs = append(p.jobs, j)
}

// start makes the source. Its first column is the tagged one.
func (p *pipeline) start() {
	columns := []string{"secret", "kb", "kc"}
	p.add(nil, "CREATE TABLE "+p.db+".source "+p.definition(columns), "INSERT INTO "+p.db+".source VALUES ('"+marker+"', 'b', 'c')")
	p.made(p.db+".source", columns)
}

func (p *pipeline) copyTable() {
	table, names := p.freshTable(), p.names()
	p.fill("CREATE TABLE "+table+" AS %s", names, nil)
	p.made(table, names)
}

func (p *pipeline) writeThroughVariable() {
	table, names := p.fresh("t"), p.names()
	p.add(nil, "CREATE TABLE "+p.db+"."+table+" "+p.definition(names))
	p.fill("INSERT INTO ${db}."+table+" %s", p.names(), map[string]string{"db": p.db})
	p.made(p.db+"."+table, names)
}

func (p *pipeline) readThroughVariable() {
	table, names := p.fresh("t"), p.names()
	p.fill("CREATE TABLE "+p.db+"."+table+" AS %s", names, nil)
	p.tables = append(p.tables, p.db+"."+table)
	p.readable = append(p.readable, relation{name: "${from}." + table, columns: names, values: map[string]string{"from": p.db}})
}

func (p *pipeline) datedTable() {
	prefix, names := p.db+"."+p.fresh("day")+"_", p.names()
	p.fill("CREATE TABLE "+prefix+"${today} AS %s", names, map[string]string{"today": "20260301"})
	p.tables = append(p.tables, prefix+"20260301")
	p.readable = append(p.readable, relation{name: prefix + p.pick("${yesterday}", "20260301"), columns: names, values: map[string]string{"yesterday": "20260301"}})
}

func (p *pipeline) renameTable() {
	old, table, names := p.freshTable(), p.freshTable(), p.names()
	p.fill("CREATE TABLE "+old+" AS %s", names, nil)
	p.add(nil, "ALTER TABLE "+old+" RENAME TO "+table)
	p.made(table, names)
}

// renameColumn renames a column once or twice, each time in a job of its own.
func (p *pipeline) renameColumn() {
	table, names := p.freshTable(), p.names()
	p.add(nil, "CREATE TABLE "+table+" "+p.definition(names))
	p.fill("INSERT INTO "+table+p.pick("", " ("+strings.Join(names, ", ")+")")+" %s", p.names(), nil)
	names, at := slices.Clone(names), p.IntN(len(names))
	for range 1 + p.IntN(2) {
		renamed := p.fresh("renamed")
		p.add(nil, "ALTER TABLE "+table+" RENAME COLUMN "+names[at]+" TO "+renamed)
		names[at] = renamed
	}
	p.made(table, names)
}

func (p *pipeline) redefineView() {
	view, names := p.freshTable(), p.names()
	p.add(nil, fmt.Sprintf("CREATE VIEW %s AS SELECT kb AS %s, kc AS %s, kb AS %s FROM %s.source", view, names[0], names[1], names[2], p.db))
	from := p.readable[p.IntN(len(p.readable))]
	if from.setUp != nil {
		from = p.readable[0]
	}
	names = p.names()
	p.add(from.values, fmt.Sprintf("%s %s AS SELECT %s AS %s, %s AS %s, %s AS %s FROM %s", p.pick("ALTER VIEW", "CREATE OR REPLACE VIEW"), view,
		from.columns[0], names[0], from.columns[1], names[1], from.columns[2], names[2], from.name))
	p.made(view, names)
	table, own := p.freshTable(), p.names()
	p.add(nil, "CREATE TABLE "+table+" "+p.definition(own), "INSERT INTO "+table+" SELECT * FROM "+view)
	p.made(table, own)
}

// reuseScratchTable adds two jobs that each pass their rows through one table.
func (p *pipeline) reuseScratchTable() {
	work := p.db + ".work"
	for range 2 {
		table, names := p.freshTable(), p.names()
		query, j := p.read(names)
		j.statements = append(j.statements, "DROP TABLE IF EXISTS "+work, "CREATE TABLE "+work+" AS "+query, "CREATE TABLE "+table+" AS SELECT * FROM "+work)
		p.jobs = append(p.jobs, j)
		p.made(table, names)
	}
	if !slices.Contains(p.tables, work) {
		p.tables = append(p.tables, work)
	}
}

func (p *pipeline) writeThroughView() {
	table, view, names, shown := p.freshTable(), p.freshTable(), p.names(), p.names()
	order := p.Perm(len(names))
	p.add(nil, "CREATE TABLE "+table+" "+p.definition(names), fmt.Sprintf("CREATE VIEW %s AS SELECT %s AS %s, %s AS %s, %s AS %s FROM %s",
		view, names[order[0]], shown[0], names[order[1]], shown[1], names[order[2]], shown[2], table))
	target := view
	if p.IntN(2) == 0 {
		target = p.freshTable()
		p.add(nil, "CREATE VIEW "+target+" AS SELECT * FROM "+view)
	}
	p.fill("INSERT INTO "+target+" %s", p.names(), nil)
	p.made(table, names)
}

func (p *pipeline) outfileAndLoad() {
	table, names, file := p.freshTable(), p.names(), p.freshPath()+".txt"
	separator := p.pick("", " FIELDS TERMINATED BY ','")
	p.fill("%s INTO OUTFILE '"+file+"'"+separator, p.names(), nil)
	columns := p.pick("", " ("+names[2]+", "+names[0]+", "+names[1]+")", " (@a, "+names[0]+", @c) SET "+names[1]+" = @c, "+names[2]+" = @a")
	p.add(nil, "CREATE TABLE "+table+" "+p.definition(names), "LOAD DATA INFILE '"+file+"' INTO TABLE "+table+p.pick(separator, separator, "")+columns)
	p.made(table, names)
}

// files writes a folder in one of Spark's ways, and opens it in another.
func (p *pipeline) files() {
	path, format, names := p.freshPath(), p.pick("parquet", "csv", "json"), p.names()
	switch table := p.fresh("t"); p.IntN(3) {
	case 0:
		p.fill("INSERT OVERWRITE DIRECTORY '"+path+"' USING "+format+" %s", names, nil)
	case 1:
		p.fill("CREATE TABLE "+p.db+"."+table+" USING "+format+" LOCATION '"+path+"' AS %s", names, nil)
	default:
		p.fill("CREATE TABLE "+p.db+"."+table+" USING "+format+" AS %s", names, nil)
		path = filepath.Join(p.warehouse, p.db+".db", table)
	}
	p.open(p.pick(path, path+"/", "file://"+path, "file:"+path), format, names)
}

func (p *pipeline) open(path, format string, written []string) {
	table, names := p.freshTable(), []string{written[2], written[0], written[1]}
	if format == "csv" {
		names = p.names()
	}
	create := "CREATE TABLE " + table + " " + p.definition(names) + " USING " + format
	switch p.IntN(7) {
	case 0:
		p.add(nil, create+" LOCATION '"+path+"'")
	case 1:
		p.add(nil, create+" OPTIONS (path '"+path+"')")
	case 2:
		p.add(nil, create)
		p.add(nil, "ALTER TABLE "+table+" SET LOCATION '"+path+"'")
	case 3:
		p.add(nil, "CREATE TABLE "+table+" "+p.definition(append(slices.Clone(names), "part"))+" USING "+format+" PARTITIONED BY (part)")
		p.add(nil, "ALTER TABLE "+table+" ADD PARTITION (part = 'x') LOCATION '"+path+"'")
	case 4:
		view := p.fresh("v")
		setUp := "CREATE OR REPLACE TEMPORARY VIEW " + view + " (" + strings.Join(names, " STRING, ") + " STRING) USING " + format + " OPTIONS (path '" + path + "')"
		p.readable = append(p.readable, relation{name: view, columns: names, setUp: []string{setUp}})
		p.copyTable()
		return
	case 5:
		if format == "parquet" {
			p.open(path, format, written)
			return
		}
		p.readable = append(p.readable, relation{name: "text.`" + path + "`", columns: []string{"value", "'b'", "'c'"}})
		p.copyTable()
		return
	default:
		if format == "csv" {
			names = []string{"_c0", "_c1", "_c2"}
		}
		p.readable = append(p.readable, relation{name: format + ".`" + path + "`", columns: names})
		p.copyTable()
		return
	}
	p.made(table, names)
}

// twoCatalogs makes a table of one name in each of the catalogs dev and prod.
func (p *pipeline) twoCatalogs() {
	short := p.freshTable()
	for _, catalog := range []string{"dev", "prod"} {
		names := p.names()
		p.add(nil, "CREATE TABLE "+catalog+"."+short+" "+p.definition(names))
		if p.IntN(2) == 0 {
			p.fill("INSERT INTO "+catalog+"."+short+" %s", p.names(), nil)
		} else {
			p.add(nil, "SET CATALOG "+catalog, "INSERT INTO "+short+" SELECT "+p.pick("secret, kb, kc", "kb, kc, kb")+" FROM spark_catalog."+p.db+".source", "SET CATALOG spark_catalog")
		}
		p.made(catalog+"."+short, names)
	}
}

var (
	commonSteps = []func(*pipeline){
		(*pipeline).copyTable, (*pipeline).writeThroughVariable, (*pipeline).readThroughVariable, (*pipeline).datedTable,
		(*pipeline).renameTable, (*pipeline).redefineView, (*pipeline).reuseScratchTable,
	}
	mariaDBSteps = append(slices.Clone(commonSteps), (*pipeline).renameColumn, (*pipeline).writeThroughView, (*pipeline).outfileAndLoad)
	sparkSteps   = append(slices.Clone(commonSteps), (*pipeline).twoCatalogs, (*pipeline).twoCatalogs,
		(*pipeline).files, (*pipeline).files, (*pipeline).files, (*pipeline).files, (*pipeline).files, (*pipeline).files)
)

func (p *pipeline) generate(steps []func(*pipeline)) {
	p.start()
	for range 2 + p.IntN(2) {
		steps[p.IntN(len(steps))](p)
	}
	p.copyTable()
}

// repository gives the files to scan.
func (p *pipeline) repository(dialect string) map[string]string {
	files := map[string]string{"bloodline.yaml": fmt.Sprintf(
		"dialect: %s\ntags: {pii: {columns: [%s.source.secret]}}\nmasks: [{tag: pii, method: nullify}]\n", dialect, p.db)}
	for i, position := range p.Perm(len(p.jobs)) {
		files[fmt.Sprintf("job%02d.sql", position)] = fmt.Sprintf("-- step %d\n%s;\n", i, strings.Join(p.jobs[i].statements, ";\n"))
	}
	return files
}

// script gives the statements to run.
func (p *pipeline) script() (statements []string) {
	for _, j := range p.jobs {
		for _, statement := range j.statements {
			for name, value := range j.values {
				statement = strings.ReplaceAll(statement, "${"+name+"}", value)
			}
			statements = append(statements, statement)
		}
	}
	return statements
}
