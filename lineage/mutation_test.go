package lineage_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

var mutations = flag.Int("mutations", 1500, "how many damaged statements to try in each dialect")

var (
	goldenCase = regexp.MustCompile(`(?ms)^(?:schema|lineage)[^\n]*\n(.*?)\n----$`)
	sqlToken   = regexp.MustCompile(`\w+|\$\$|'[^'\n]*'|\S`)
)

// damaged cuts, repeats and borrows runs of tokens. Unlike a change of bytes, that mostly leaves SQL which gets far into the grammar.
func damaged(random *rand.Rand, statements [][]string) string {
	tokens := slices.Clone(statements[random.IntN(len(statements))])
	for range 1 + random.IntN(3) {
		at := random.IntN(len(tokens) + 1)
		switch random.IntN(4) {
		case 0:
			tokens = tokens[:at]
		case 1:
			tokens = slices.Delete(tokens, at, min(at+1+random.IntN(3), len(tokens)))
		default:
			other := statements[random.IntN(len(statements))]
			from := random.IntN(len(other))
			tokens = slices.Insert(tokens, at, other[from:min(from+1+random.IntN(6), len(other))]...)
		}
	}
	return strings.Join(tokens, "")
}

// tokensOf keeps the spaces before each token with it.
func tokensOf(sql string) (tokens []string) {
	done := 0
	for _, at := range sqlToken.FindAllStringIndex(sql, -1) {
		tokens, done = append(tokens, sql[done:at[1]]), at[1]
	}
	return tokens
}

func TestDamagedStatementsBreakNothing(t *testing.T) {
	for _, dialect := range []parser.Dialect{parser.Snowflake, parser.BigQuery, parser.Flink, parser.Doris, parser.StarRocks} {
		content, err := os.ReadFile("testdata/golden/" + string(dialect))
		if err != nil {
			t.Fatal(err)
		}
		cases := goldenCase.FindAllStringSubmatch(string(content), -1)
		schema := parser.Parse("schema.sql", []byte(cases[0][1]), parser.Options{Dialect: dialect})
		opts := plan.Options{Catalog: plan.NewCatalog([]*parser.Script{schema}, plan.Options{})}
		var statements [][]string
		for _, c := range cases {
			statements = append(statements, tokensOf(c[1]))
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range *mutations {
			sql := damaged(random, statements)
			p := plan.Build(parser.Parse("job.sql", []byte(sql), parser.Options{Dialect: dialect}), opts)
			for _, d := range lineage.Extract(p, lineage.Options{}).Diagnostics {
				if d.Code == "internal" {
					t.Errorf("%s: %s\n%s", dialect, d, sql)
				}
			}
		}
	}
}
