package transfer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// SqoopOptions holds the options of a command by their names without dashes. A switch has an empty text.
type SqoopOptions map[string]text.Text

var sqoopTools = []string{"import", "export", "eval", "import-all-tables"}

// ReadSqoop adds the transfer of a sqoop command.
func ReadSqoop(found *host.Found, args []text.Text, at source.Span) {
	args, complete := withOptionFiles(found, args, at)
	if !complete {
		found.Fault(source.Diagnostic{
			Severity: source.Warning, Code: source.CodeDynamicSQL, Span: at,
			Message: "the options file of this transfer is not found", Help: "until it is, this may read or write any table",
		})
	}
	tool, options := "", SqoopOptions{}
	for i, arg := range args {
		name := strings.TrimLeft(arg.S, "-")
		switch {
		case tool == "" && slices.Contains(sqoopTools, arg.S):
			tool = arg.S
		case name == arg.S:
		case strings.Contains(name, "=") && strings.HasPrefix(arg.S, "--"):
			name, _, _ = strings.Cut(name, "=")
			options[name] = arg.Slice(len(name)+len("--="), len(arg.S))
		case i+1 < len(args) && !strings.HasPrefix(args[i+1].S, "--"):
			options[name] = args[i+1]
		default:
			options[name] = text.Text{}
		}
	}
	options.Add(found, tool, at)
}

// withOptionFiles puts the lines of each --options-file in its place, and reports whether all were found.
func withOptionFiles(found *host.Found, args []text.Text, at source.Span) (all []text.Text, complete bool) {
	complete = true
	for i, arg := range args {
		if i == 0 || args[i-1].S != "--options-file" {
			all = append(all, arg)
			continue
		}
		file, ok := found.Open(arg.S)
		complete = complete && ok
		for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(file.Text)) {
			line = strings.TrimSpace(line)
			if len(line) > 1 && strings.ContainsAny(line[:1], `'"`) && line[0] == line[len(line)-1] {
				line = line[1 : len(line)-1]
			}
			if line != "" && line[0] != '#' {
				all = append(all, text.At(line, at))
			}
		}
	}
	return all, complete
}

// Add adds the transfer that one of Sqoop's tools makes with the options.
func (o SqoopOptions) Add(found *host.Found, tool string, at source.Span) {
	c := &host.Connection{Dialect: dialect.Default.Name}
	far := End{System: SystemOf("", found.Env.Guess(o["connect"].S)), Table: o["table"].S, Query: o["query"], Where: o["where"]}
	if far.Query.S == "" {
		far.Query = o["e"]
	}
	far.Database = cmp.Or(o["schema"].S, far.Database)
	far.Columns = columnList(strings.Split(o["columns"].S, ","))
	switch tool {
	case "import":
		Copy(found, c, far, o.warehouseEnd(far.Table), at)
	case "import-all-tables":
		far.Table = found.Env.Unknown("table")
		Copy(found, c, far, o.warehouseEnd(far.Table), at)
	case "export":
		near := o.warehouseEnd("")
		near.Columns = far.Columns
		if near.Path != "" {
			near.Columns = positions(len(far.Columns))
		}
		if near.isEmpty() {
			near.Table = found.Env.Unknown("export-dir")
		}
		Copy(found, c, near, far, at)
	case "eval":
		found.Add(far.Qualify(far.Query), c, true).Transfer = true
	}
}

// warehouseEnd gives the table or the folder that a command fills or exports. farTable is the one that it imports.
func (o SqoopOptions) warehouseEnd(farTable string) (e End) {
	_, intoHive := o["hive-import"]
	bare := splitName(farTable)
	switch {
	case o["hcatalog-table"].S != "":
		e.Table = cmp.Or(o["hcatalog-database"].S, "default") + "." + o["hcatalog-table"].S
	case intoHive:
		e.Table = cmp.Or(o["hive-table"].S, bare[len(bare)-1])
		if database := o["hive-database"].S; database != "" && len(splitName(e.Table)) == 1 {
			e.Table = database + "." + e.Table
		}
	case o["warehouse-dir"].S != "":
		return End{Path: strings.TrimSuffix(o["warehouse-dir"].S, "/") + "/" + farTable, Layout: o.layout()}
	default:
		return End{Path: cmp.Or(o["export-dir"].S, o["target-dir"].S), Layout: o.layout()}
	}
	keys := strings.Split(cmp.Or(o["hcatalog-partition-keys"].S, o["hive-partition-key"].S), ",")
	values := strings.Split(cmp.Or(o["hcatalog-partition-values"].S, o["hive-partition-value"].S), ",")
	for i, key := range keys[:min(len(keys), len(values))] {
		if key != "" {
			e.Partition = append(e.Partition, PartitionValue(key, values[i]))
		}
	}
	return e
}

var plainDelimiter = dialect.NewPattern(`^(?:[^'\\]|\\t|\\0\d\d)$`)

// layout gives End.Layout for the files of an import, or "" if their delimiter is not known.
func (o SqoopOptions) layout() string {
	if _, ok := o["as-parquetfile"]; ok {
		return "STORED AS PARQUET"
	}
	if _, ok := o["as-avrodatafile"]; ok {
		return "STORED AS AVRO"
	}
	given, isGiven := o["fields-terminated-by"]
	delimiter := strings.ReplaceAll(given.S, `\\`, `\`)
	if !isGiven {
		delimiter = ","
	}
	if !plainDelimiter.Matches(delimiter) {
		return ""
	}
	return "ROW FORMAT DELIMITED FIELDS TERMINATED BY '" + delimiter + "'"
}
