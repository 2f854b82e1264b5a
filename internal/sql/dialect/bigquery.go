package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

var bigquery = &Spec{
	Name:    "bigquery",
	Title:   "BigQuery",
	Family:  "bigquery",
	Lexing:  Lexing{HashComments: true, BackslashEscapes: true, RawStrings: true},
	Quoting: Quoting{NameQuote: "`", Escapes: strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\x00`, "{", `\x7b`)},
	Names:   Names{DefaultDatabase: "default", SplitsQuoted: true, CaseMayMatter: true},
	Grammar: Grammar{Standard: true, IntersectFirst: true, LooseSelectLists: true, RenameKeepsDatabase: true},
	Binding: Binding{
		Unaliased:        ByPosition,
		PositionPrefix:   "f",
		ValuesPrefix:     "f",
		StructKeepsNames: true,
		BareVariables:    true,
	},
	Dates: Dates{Notation: datefmt.Strftime, WeekStart: time.Sunday},
	Masks: noMasks,
	Clients: Clients{
		IsModule:    mentions("bigquery", "pandas_gbq"),
		DbtAdapters: []string{"bigquery"},
	},
}
