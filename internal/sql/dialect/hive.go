package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

var hive = &Spec{
	Name:   "hive",
	Title:  "Hive",
	Family: "hive",
	Lexing: Lexing{
		SlashComments:       true,
		BackslashEscapes:    true,
		RawStrings:          true,
		DollarQuotes:        true,
		SetDefinesVariables: true,
		SeparateNamespaces:  true,
	},
	Quoting: Quoting{
		NameQuote:     "`",
		Escapes:       strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\u0000`, "{", `\{`),
		ScriptEscapes: strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\000`, ";", `\073`, "$", `\044`),
	},
	Names:   Names{DefaultDatabase: "default", SplitsQuoted: true},
	Grammar: Grammar{XorFirst: true, ConcatLast: true},
	Binding: Binding{
		Unaliased:       ByPosition,
		ColumnLists:     NoColumnLists,
		CastKeepsName:   true,
		ValuesPrefix:    "col",
		ValuesFrom:      1,
		ForwardCTEs:     true,
		BareVariables:   true,
		PartitionsLast:  true,
		NamesPartitions: true,
		HiddenColumns:   hudiColumns,
		ChangeColumns:   changeColumns,
	},
	Values: Values{CastsTruncate: true, SpreadOfPopulation: true},
	Dates:  Dates{Notation: datefmt.Java, WeekStart: time.Monday, MonthEndsStick: true},
	Masks:  hiveMasks(RebuildMaps),
	Clues: Clues{
		Typical:    NewPattern(`(?i)\bset\s+(?:hive|mapred|mapreduce|tez)\.|\bstored\s+(?:as|by)\b|\brow\s+format\b|\$\{hive(?:var|conf):|\binsert\s+overwrite\b|\blateral\s+view\b`),
		Extensions: []string{".hql"},
	},
	Clients: Clients{
		Programs:  NewPattern(`^(?:hive|beeline|impala-shell)$`),
		Variables: NewPattern(`(?:(?:^|_|my|run)hive|beeline|impala(?:_?shell)?)$`),
		Options:   HiveOptions,
		IsModule: func(name string) bool {
			return strings.Contains(name, "hive") && !strings.Contains(name, "archive") || strings.Contains(name, "impala")
		},
		DbtAdapters: []string{"hive", "impala"},
	},
}

// hiveMasks gives the masks of a dialect that has Hive's functions.
func hiveMasks(collections CollectionMasks, hazards ...Hazard) Masks {
	return Masks{
		AsText:               "CAST($1 AS STRING)",
		CharAsText:           "rtrim($1)",
		Redact:               "repeat('x', length($1))",
		ShowFirst4:           "CASE WHEN length($1) > 4 THEN concat(substr($1, 1, 4), repeat('x', length($1) - 4)) ELSE repeat('x', length($1)) END",
		ShowLast4:            "CASE WHEN length($1) > 4 THEN concat(repeat('x', length($1) - 4), substr($1, -4)) ELSE repeat('x', length($1)) END",
		Hash:                 "sha2($1, 256)",
		YearOfDate:           "CAST(trunc($1, 'YEAR') AS DATE)",
		YearOfTimestamp:      "CAST(trunc($1, 'YEAR') AS TIMESTAMP)",
		YearOfLocalTimestamp: "CAST(trunc($1, 'YEAR') AS TIMESTAMP_NTZ)",
		YearOfText:           "CASE WHEN $1 RLIKE '^[0-9]{4}-[01][0-9]-[0-3][0-9]' THEN concat(substr($1, 1, 4), '-01-01') END",
		Exactly:              "$1 COLLATE UTF8_BINARY", // only Spark has collations
		SystemDatabases:      []string{"information_schema", "sys"},
		Documents:            RebuildDocuments,
		Collections:          collections,
		Hazards:              hazards,
	}
}
