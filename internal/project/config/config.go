// Package config reads bloodline.yaml.
package config

import "github.com/bloodline-sql/bloodline/internal/base/source"

// Config is the whole of bloodline.yaml. The zero value is a project without one.
//
// An `enum` tag lists the words that a string may be, and a `check` tag names
// a further test (see checkScalar); both also apply to the entries of a list or map.
// A `doc` tag is the key's description in the JSON Schema.
type Config struct {
	Dialect        string              `yaml:"dialect" check:"dialect" doc:"The dialect of SQL whose engine its file does not show."`
	Database       string              `yaml:"database" doc:"The database of names that have none."`
	DefaultCatalog string              `yaml:"default_catalog" json:",omitzero" doc:"The catalog of names that have none."`
	Encoding       string              `yaml:"encoding" json:",omitzero" check:"encoding" doc:"The encoding of files that are not Unicode, such as gbk or shift_jis."`
	Exclude        []string            `yaml:"exclude" check:"glob" doc:"Globs of files not to scan."`
	Schemas        []string            `yaml:"schemas" doc:"Files, folders or globs of DDL or metastore exports."`
	QueryLogs      []string            `yaml:"query_logs" doc:"CSV or JSON Lines files of queries that were run."`
	Migrations     []string            `yaml:"migrations" check:"glob" doc:"Globs of files whose DDL applies in the order of their names."`
	Vars           map[string]Variable `yaml:"vars" doc:"The values of variables, by name."`
	Overrides      []Override          `yaml:"overrides" doc:"Settings for some files. Later entries win."`
	Functions      map[string]Function `yaml:"functions" doc:"Rules for your own functions, by name."`
	Tags           map[string]Tag      `yaml:"tags" doc:"Where each tag starts, and how it spreads."`
	TTL            TTL                 `yaml:"ttl" doc:"Settings of the retention advice."`
	Masks          []Mask              `yaml:"masks" doc:"What to hide, and from whom."`
	Roles          map[string]Role     `yaml:"roles" doc:"What each role may do."`
	Gate           Gate                `yaml:"gate" doc:"Settings of the merge gate."`
	BX             BX                  `yaml:"bx" doc:"Settings of .bx files."`
	TagFiles       []TagFile           `yaml:"tag_files" doc:"Files that declare more tags, or catalogs with flags of their own."`
	Owners         []Owner             `yaml:"owners" json:",omitzero" doc:"Whom to tell about each table. Later entries win."`
	Consumers      []Consumer          `yaml:"consumers" json:",omitzero" doc:"Readers outside the repository, such as dashboards."`
	Roots          []string            `yaml:"roots" json:",omitzero" doc:"Other repositories, scanned into this graph with their own configuration."`

	// forced names the variables from the command line.
	forced []string `yaml:"-"`
	// file is nil if there is no configuration file.
	file *source.File `yaml:"-"`
	// roots are set by OpenRoots. imposed counts the last Overrides, which come from the caller and so hold in roots too.
	roots   []Root `yaml:"-"`
	imposed int    `yaml:"-"`
}

// BX holds the settings of .bx files.
type BX struct {
	PutEdges bool `yaml:"put_edges" doc:"Add the edges from a view back to the sources that it updates."`
}

// Variable is a fixed Value, written as a plain scalar, or stands for the run date.
type Variable struct {
	Value           string `yaml:"value" doc:"A fixed value."`
	RunDate         string `yaml:"run_date" doc:"Stand for the run date, in a pattern such as yyyy-MM-dd."`
	OffsetDays      int    `yaml:"offset_days" doc:"Days to add to the run date."`
	LatestPartition bool   `yaml:"latest_partition" json:",omitzero" doc:"Stand for the newest partition of the table that it is compared with."`
}

func (v *Variable) setScalar(text string) { v.Value = text }

// Override changes settings for the files that match. Later entries win.
type Override struct {
	Files    []string            `yaml:"files" check:"glob" required:"true" doc:"Globs of the files."`
	Dialect  string              `yaml:"dialect" check:"dialect" doc:"Their dialect."`
	Database string              `yaml:"database" doc:"Their database."`
	Encoding string              `yaml:"encoding" json:",omitzero" check:"encoding" doc:"The encoding of those that are not Unicode."`
	Vars     map[string]Variable `yaml:"vars" doc:"The values of their variables."`
}

// Function says how a user's function treats its arguments, counted from 1.
type Function struct {
	Conditions []int `yaml:"conditions" check:"positive" doc:"Arguments that are only tested, counted from 1."`
	Ignore     []int `yaml:"ignore" check:"positive" doc:"Arguments that give no lineage."`
	Aggregate  bool  `yaml:"aggregate" doc:"It works across the rows of a group."`
}

// Tag declares where a tag starts and how it spreads.
type Tag struct {
	Columns []string          `yaml:"columns" doc:"Names or globs of columns and keys."`
	Tables  []string          `yaml:"tables" doc:"Names or globs of tables."`
	Follow  string            `yaml:"follow" enum:"identity,origin,affect" doc:"The edges that it spreads by. The default is origin."`
	Stop    Stop              `yaml:"stop" doc:"Where it ends."`
	Becomes map[string]string `yaml:"becomes" doc:"The tag that it turns into, by function."`
}

// Stop lists where a tag ends.
type Stop struct {
	Functions []string `yaml:"functions" doc:"Functions that it does not pass."`
	Columns   []string `yaml:"columns" doc:"Columns that it does not enter."`
	Except    []string `yaml:"except" doc:"Functions that stop a tag by default, but not this one."`
}

// TTL holds the settings of the retention advice.
type TTL struct {
	MarginDays int            `yaml:"margin_days" check:"natural" doc:"Days to add to each advised TTL."`
	Retention  map[string]int `yaml:"retention" check:"positive" doc:"Days kept today, by table."`
	Exported   []string       `yaml:"exported" doc:"Tables that are read from outside, and so never shortened."`
}

// Mask hides a column, or every column with a tag, from all roles but those in Except.
type Mask struct {
	Tag        string   `yaml:"tag" doc:"Mask every column with this tag."`
	Column     string   `yaml:"column" doc:"Mask this column or key."`
	Method     string   `yaml:"method" enum:"redact,show_first_4,show_last_4,hash,year,nullify,custom" required:"true" doc:"How to hide the value."`
	Expression string   `yaml:"expression" doc:"SQL for the custom method, with {col} for the value."`
	Except     []string `yaml:"except" doc:"Roles that see the value."`
}

// Role lists what a role may do.
type Role struct {
	Grants     []Grant  `yaml:"grants" doc:"What it may read and write."`
	DeniedTags []string `yaml:"denied_tags" json:",omitzero" doc:"Tags whose columns it may not use, whatever its grants."`
}

// Grant allows actions on the tables that match, perhaps on some columns and rows only.
type Grant struct {
	Table   string              `yaml:"table" required:"true" doc:"A name or glob."`
	Actions []string            `yaml:"actions" enum:"read,write,update,create,alter,drop" doc:"The default is read; write is all of the last four."`
	Columns []string            `yaml:"columns" doc:"Only these columns."`
	Rows    map[string][]string `yaml:"rows" doc:"Only the rows with these values, by column."`
	Except  []string            `yaml:"except" doc:"Tables that match, and are left out."`
}

// Gate holds the settings of the merge gate.
type Gate struct {
	Forbid    []Forbid          `yaml:"forbid" doc:"Places that tags must not reach."`
	Accounted []string          `yaml:"accounted" doc:"Tables whose jobs must account for every row."`
	Rules     map[string]string `yaml:"rules" enum:"error,warning,off" doc:"The severity of each rule."`
}

// Forbid bars the tags that match Tag from the names that match In.
type Forbid struct {
	Tag string   `yaml:"tag" required:"true" doc:"A tag or glob."`
	In  []string `yaml:"in" required:"true" doc:"Globs of tables or columns."`
}
