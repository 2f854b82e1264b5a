//go:build engines

package gate_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file generates a small warehouse, and the mutations that mutation_engine_test.go tries on it.

// field is a column. Its mark goes into its values, and stays with it through renames and moves.
type field struct {
	name, kind string
	mark       int
}

var kinds = []string{"string", "bigint", "bigint", "double", "boolean", "date", "array<string>", "map<string,string>", "struct<x:string,y:string>"}

// value spells the field's value in one row.
func (f field) value(row int) string {
	n := f.mark*100 + row
	switch f.kind {
	case "string":
		return fmt.Sprintf("'m%d'", n)
	case "bigint", "double", "int":
		return fmt.Sprintf("CAST(%d AS %s)", n, f.kind)
	case "boolean":
		return "true"
	case "date":
		return fmt.Sprintf("date_add(DATE '2000-01-01', %d)", n)
	case "array<string>":
		return fmt.Sprintf("array('a%d')", n)
	case "map<string,string>":
		return fmt.Sprintf("map('k', 'k%d')", n)
	}
	var members []string
	for member := range strings.SplitSeq(strings.Trim(strings.TrimPrefix(f.kind, "struct"), "<>"), ",") {
		name, _, _ := strings.Cut(member, ":")
		members = append(members, fmt.Sprintf("'%s', '%[1]s%d'", name, n))
	}
	return "named_struct(" + strings.Join(members, ", ") + ")"
}

// uses gives, for each kind, some expressions over a column @ and the kinds of their results.
var uses = map[string][][2]string{
	"string":                    {{"@", "string"}, {"@", "string"}, {"upper(@)", "string"}, {"to_json(named_struct('k', @))", "json"}},
	"json":                      {{"get_json_object(@, '$.k')", "string"}, {"from_json(@, 'k string').k", "string"}, {"@", "json"}},
	"bigint":                    {{"@", "bigint"}, {"@ + 1", "bigint"}, {"abs(@)", "bigint"}},
	"double":                    {{"@", "double"}, {"round(@, 1)", "double"}},
	"boolean":                   {{"@", "boolean"}, {"CASE WHEN @ THEN 'yes' END", "string"}},
	"date":                      {{"@", "date"}, {"date_add(@, 1)", "date"}},
	"array<string>":             {{"@", "array<string>"}, {"@[0]", "string"}, {"array_join(@, '+')", "string"}, {"concat_ws('+', @)", "string"}},
	"map<string,string>":        {{"@", "map<string,string>"}, {"@['k']", "string"}, {"map_keys(@)", "array<string>"}},
	"struct<x:string,y:string>": {{"@", "struct<x:string,y:string>"}, {"@.x", "string"}, {"@.y", "string"}},
}

// item is one entry of a select list.
type item struct{ template, column, alias string }

// The forms of a relation.
const (
	loaded     = "loaded" // filled from outside the repository
	positional = "insert by position"
	byName     = "insert by name"
	star       = "insert with a star"
	created    = "create table as"
	view       = "view"
	report     = "report"
)

// relation is a table, view or report, with the job that makes it.
type relation struct {
	name, form string
	// fields are its columns. For the first four forms they are declared.
	fields []field
	items  []item
	// listed is the column list of an insert by name.
	listed []string
	from   *relation
	// tail follows the FROM clause, and union repeats the query in a second arm.
	tail  string
	union []item
}

func (r *relation) isDeclared() bool { return r.form != created && r.form != view && r.form != report }

type warehouse struct {
	*rand.Rand
	relations []*relation
	marks     int
	// deleted holds the files that a mutation has removed, and cleanup the statements that one has added.
	deleted map[string]bool
	cleanup string
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func (w *warehouse) newField(kind string) field {
	w.marks++
	return field{name: fmt.Sprintf("c%d", w.marks), kind: kind, mark: w.marks}
}

func newWarehouse(seed uint64) *warehouse {
	w := &warehouse{Rand: rand.New(rand.NewPCG(seed, 0)), deleted: map[string]bool{}}
	id := field{name: "id", kind: "bigint"}
	source := &relation{name: "ods.source", form: loaded, fields: []field{id}}
	for range 6 {
		// Values move silently only between columns of one type, so half are text.
		kind := pick(w.Rand, []string{"string", pick(w.Rand, kinds)})
		if kind == "boolean" && slices.ContainsFunc(source.fields, func(f field) bool { return f.kind == kind }) { // two could not be told apart
			kind = "date"
		}
		source.fields = append(source.fields, w.newField(kind))
	}
	w.relations = []*relation{{name: "ods.allowed", form: loaded, fields: []field{id, w.newField("string")}}, source}
	jobs := []string{positional, positional, byName, star, created, view}
	for i, form := range []string{pick(w.Rand, jobs), pick(w.Rand, jobs), pick(w.Rand, jobs), report, report} {
		w.add(fmt.Sprintf("dw.t%d", i), form, w.relations[min(1+i, 4)-w.IntN(min(1+i, 2))])
	}
	return w
}

func (w *warehouse) add(name, form string, from *relation) {
	r := &relation{name: name, form: form, from: from}
	w.relations = append(w.relations, r)
	if form == star {
		r.fields = slices.Clone(from.fields)
		return
	}
	for _, f := range from.fields {
		out, use := f, [2]string{"@", f.kind}
		if f.name != "id" {
			if w.IntN(6) == 0 {
				continue
			}
			use = pick(w.Rand, uses[f.kind])
			if w.IntN(2) == 0 {
				out = w.newField("")
			}
		}
		out.kind = use[1]
		entry := item{template: use[0], column: f.name, alias: out.name}
		if (form == positional || form == byName) && w.IntN(2) == 0 {
			entry.alias = ""
		}
		r.fields, r.items, r.listed = append(r.fields, out), append(r.items, entry), append(r.listed, out.name)
	}
	switch w.IntN(5) {
	case 0:
		r.tail = " WHERE id IN (SELECT id FROM ods.allowed)"
	case 1:
		r.tail = " JOIN ods.allowed USING (id)"
	case 2:
		r.union = slices.Clone(r.items)
	}
}

func (r *relation) query(items []item) string {
	var list []string
	for _, entry := range items {
		text := strings.ReplaceAll(entry.template, "@", entry.column)
		if entry.alias != "" && entry.alias != text {
			text += " AS " + entry.alias
		}
		list = append(list, text)
	}
	return "SELECT " + cmp.Or(strings.Join(list, ",\n  "), "*") + "\nFROM " + r.from.name + r.tail
}

// file is one file of the repository, or with no name a step from outside it. Each holds one statement.
type file struct {
	name, sql string
	// shows is the relation whose rows the statement gives, if it is a query.
	shows string
}

// files lists the steps of one run of the warehouse, in order.
func (w *warehouse) files() (steps []file) {
	for _, r := range w.relations {
		if r.form == report && w.cleanup != "" && !slices.ContainsFunc(steps, func(f file) bool { return f.name == "cleanup.sql" }) {
			steps = append(steps, file{name: "cleanup.sql", sql: w.cleanup})
		}
		if r.isDeclared() {
			var columns []string
			for _, f := range r.fields {
				columns = append(columns, f.name+" "+strings.Replace(f.kind, "json", "string", 1))
			}
			steps = append(steps, file{name: "ddl/" + r.name + ".sql", sql: "CREATE TABLE " + r.name + " (\n  " + strings.Join(columns, ",\n  ") + "\n) USING parquet"})
		}
		steps = append(steps, r.job())
	}
	return slices.DeleteFunc(steps, func(f file) bool { return w.deleted[f.name] })
}

func (r *relation) job() file {
	if r.form == loaded {
		var rows []string
		for row := range map[string]int{"ods.source": 2, "ods.allowed": 1}[r.name] {
			var values []string
			for _, f := range r.fields {
				values = append(values, f.value(row))
			}
			rows = append(rows, "("+strings.Join(values, ", ")+")")
		}
		return file{sql: "INSERT INTO " + r.name + " VALUES " + strings.Join(rows, ", ")}
	}
	f := file{name: "jobs/" + r.name + ".sql", sql: r.query(r.items)}
	if r.union != nil {
		f.sql += "\nUNION ALL\n" + r.query(r.union)
	}
	switch r.form {
	case positional, star:
		f.sql = "INSERT INTO " + r.name + "\n" + f.sql
	case byName:
		f.sql = "INSERT INTO " + r.name + " (" + strings.Join(r.listed, ", ") + ")\n" + f.sql
	case created:
		f.sql = "CREATE TABLE " + r.name + " USING parquet AS\n" + f.sql
	case view:
		f.sql = "CREATE VIEW " + r.name + " AS\n" + f.sql
	case report:
		f.shows = r.name
	}
	return f
}

// mutation changes a relation, given two different positions in it. It returns false if it does not apply there.
type mutation struct {
	name  string
	apply func(w *warehouse, r *relation, i, j int) bool
}

// onFields and onItems make mutations of a table's DDL and of a job's select list.
func onFields(name string, change func(w *warehouse, r *relation, i, j int)) mutation {
	return mutation{name: name, apply: func(w *warehouse, r *relation, i, j int) bool {
		applies := r.isDeclared() && max(i, j) < len(r.fields)
		if applies {
			change(w, r, i, j)
		}
		return applies
	}}
}

func onItems(name string, change func(w *warehouse, r *relation, i, j int)) mutation {
	return mutation{name: name, apply: func(w *warehouse, r *relation, i, j int) bool {
		applies := max(i, j) < len(r.items) && r.form != report
		if applies {
			change(w, r, i, j)
		}
		return applies
	}}
}

var mutations = []mutation{
	onFields("drop a column", func(_ *warehouse, r *relation, i, _ int) { r.fields = slices.Delete(r.fields, i, i+1) }),
	onFields("rename a column", func(_ *warehouse, r *relation, i, _ int) { r.fields[i].name += "_new" }),
	onFields("retype a column", func(w *warehouse, r *relation, i, _ int) { r.fields[i].kind = pick(w.Rand, kinds) }),
	onFields("retype a column", func(w *warehouse, r *relation, i, _ int) {
		r.fields[i].kind = pick(w.Rand, []string{"string", "int", "array<string>", "struct<x:string>", "struct<x:string,z:string>"})
	}),
	onFields("reorder columns", func(_ *warehouse, r *relation, i, j int) { r.fields[i], r.fields[j] = r.fields[j], r.fields[i] }),
	onFields("add a column", func(w *warehouse, r *relation, i, _ int) {
		r.fields = slices.Insert(r.fields, i+1, w.newField("string"))
	}),
	onFields("rename a column and its readers", func(w *warehouse, r *relation, i, _ int) { w.renameEverywhere(r, i) }),
	onItems("drop a value", func(_ *warehouse, r *relation, i, _ int) { r.items = slices.Delete(r.items, i, i+1) }),
	onItems("rename a value", func(_ *warehouse, r *relation, i, _ int) { r.items[i].alias = "renamed" }),
	onItems("reorder values", func(_ *warehouse, r *relation, i, j int) { r.items[i], r.items[j] = r.items[j], r.items[i] }),
	onItems("reorder and rewrite values", func(_ *warehouse, r *relation, i, j int) {
		r.items[i], r.items[j] = r.items[j].rewritten(), r.items[i].rewritten()
	}),
	onItems("swap values of one type", func(_ *warehouse, r *relation, i, _ int) {
		for j := range r.items {
			if j != i && j < len(r.fields) && i < len(r.fields) && r.fields[j].kind == r.fields[i].kind {
				r.items[i], r.items[j] = r.items[j].rewritten(), r.items[i]
				return
			}
		}
	}),
	onFields("swap columns of one type", func(_ *warehouse, r *relation, i, _ int) {
		if j := slices.IndexFunc(r.fields, func(f field) bool { return f.kind == r.fields[i].kind && f.name != r.fields[i].name }); j >= 0 {
			r.fields[i], r.fields[j] = r.fields[j], r.fields[i]
		}
	}),
	onItems("rewrite values", func(_ *warehouse, r *relation, i, j int) {
		r.items[i], r.items[j] = r.items[i].rewritten(), r.items[j].rewritten()
	}),
	onItems("reshape a value", func(_ *warehouse, r *relation, i, _ int) {
		if entry := &r.items[i]; strings.HasPrefix(entry.template, "to_json") {
			entry.template = strings.Replace(entry.template, "'k'", "'key'", 1)
		} else {
			entry.template = "array(" + entry.template + ")"
		}
	}),
	{name: "delete a file", apply: func(w *warehouse, _ *relation, _, _ int) bool {
		name := pick(w.Rand, w.files()).name
		w.deleted[name] = name != ""
		return name != ""
	}},
	{name: "drop a table or view", apply: func(w *warehouse, r *relation, _, _ int) bool {
		// The DROP runs between the jobs and the reports, so only a report can show that it does harm.
		if !slices.ContainsFunc(w.relations, func(other *relation) bool { return other.form == report && other.from == r }) {
			return false
		}
		w.cleanup = "DROP TABLE " + r.name
		if r.form == view {
			w.cleanup = "DROP VIEW " + r.name
		}
		return true
	}},
}

// rewritten gives the same value by another expression.
func (entry item) rewritten() item {
	if entry.template == "@" {
		entry.alias = cmp.Or(entry.alias, entry.column)
	}
	entry.template = "coalesce(" + entry.template + ", NULL)"
	return entry
}

func (w *warehouse) renameEverywhere(r *relation, i int) {
	old := r.fields[i].name
	r.fields[i].name += "_new"
	if at := slices.Index(r.listed, old); at >= 0 {
		r.listed[at] += "_new"
	}
	for _, reader := range w.relations {
		for _, items := range [][]item{reader.items, reader.union} {
			for k := range items {
				if reader.from == r && items[k].column == old {
					items[k].column += "_new"
				}
			}
		}
	}
}

// mutate applies one mutation, chosen by a seed, and says which.
func (w *warehouse) mutate(seed uint64) string {
	w.Rand = rand.New(rand.NewPCG(seed, 1))
	for {
		m := pick(w.Rand, mutations)
		for range 30 {
			r, positions := pick(w.Rand, w.relations), w.Perm(7)
			if m.apply(w, r, positions[0], positions[1]) {
				return m.name
			}
		}
	}
}
