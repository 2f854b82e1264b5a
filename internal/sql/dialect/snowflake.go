package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

var snowflake = &Spec{
	Name:    "snowflake",
	Title:   "Snowflake",
	Family:  "snowflake",
	Lexing:  Lexing{QuotesNames: true, BackslashEscapes: true, DoubledQuotes: true, TaggedDollars: true, SlashComments: true},
	Quoting: Quoting{NameQuote: `"`, Escapes: strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`, "\x00", `\x00`, "{", `\x7b`, "&", `\x26`)},
	Names:   Names{DefaultDatabase: "public", CaseMayMatter: true},
	Grammar: Grammar{Standard: true, IntersectFirst: true, UnitWords: true, LooseSelectLists: true},
	Binding: Binding{
		Unaliased:      ByText,
		ColumnLists:    ListsOnSubqueries,
		ValuesPrefix:   "column",
		ValuesFrom:     1,
		LateralAliases: true,
		BareVariables:  true,
	},
	Dates: Dates{Notation: datefmt.ToChar, WeekStart: time.Monday, MonthEndsStick: true},
	Masks: noMasks,
	Clients: Clients{
		IsModule:    mentions("snowflake", "snowpark"),
		DbtAdapters: []string{"snowflake"},
	},
}
