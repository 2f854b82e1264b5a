package lex

import (
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

var hive, spark, mysql = dialect.Of("hive").Lexing, dialect.Of("spark").Lexing, dialect.Of("mysql").Lexing

func texts(src string, settings dialect.Lexing) (list []string) {
	for l := (Lexer{Lexing: settings, Src: src}); l.Pos < len(src); {
		if token := l.Next(); token.End > token.Start {
			list = append(list, src[token.Start:token.End])
		}
	}
	return list
}

func TestTokens(t *testing.T) {
	for _, c := range []struct {
		settings  dialect.Lexing
		src, want string
	}{
		{hive, "t.1st+.5e3-1d_x", "t . 1st + .5e3 - 1d_x"},
		{hive, "a..1", "a . . 1"},
		{hive, "a; # it's done\nb", "a ; b"},
		{mysql, "a--1; --it's done\nb", "a - - 1 ; b"},
		{hive, "a<=>b||c>>1", "a <=> b || c > > 1"},
		{hive, `'a\';'"b"` + "`c``d`", `'a\';' "b" ` + "`c``d`"},
		{hive, "a\u00a0b\u3000名字，c", "a b 名字 ， c"},
		{hive, "x_${a.b}_y.z", "x_${a.b}_y . z"},
		{hive, "1--2\r3", "1 3"},
		{mysql, "1--2 # c", "1 - - 2"},
		{mysql, "/*!50001 a */ /* b */", "a"},
		{hive, "/* /* */ a", "a"},
		{spark, "/* /* */ a */ b", "b"},
		{spark, "/* /data/*.csv */ b", "b"},
	} {
		if got := texts(c.src, c.settings); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%q: got %q, want %s", c.src, got, c.want)
		}
	}
}

// FuzzLexer checks that tokens move on through the text, and that parentheses name their partners.
func FuzzLexer(f *testing.F) {
	f.Add("SELECT (a, ('b;')) -- c\nFROM `t`; (1.e", false)
	f.Add("/*!50001 x */ @a := \"b\\\"\" \\G ${c} $$ d $$", true)
	f.Fuzz(func(t *testing.T, src string, isMySQL bool) {
		lexing := spark
		if isMySQL {
			lexing = mysql
		}
		end := int32(0)
		for l := (Lexer{Lexing: lexing, Src: src}); l.Pos < len(src); {
			tokens := l.Statement(nil)
			for i, token := range tokens {
				if token.Start < end || int(token.End) > len(src) || token.End <= token.Start != (token.Kind == EOF) {
					t.Fatalf("after offset %d came %+v", end, token)
				}
				if partner := tokens[token.Match]; token.Kind == LParen && partner.Kind != EOF && (partner.Kind != RParen || int(partner.Match) != i) {
					t.Fatalf("%+v is paired with %+v", token, partner)
				}
				end = token.End
			}
		}
	})
}

func BenchmarkLexer(b *testing.B) {
	src := strings.Repeat(`-- Totals for each buyer.
SELECT o.user_id, sum(o.total - coalesce(o.discount, 0)) AS net, get_json_object(o.ext, '$.coupon.id') AS coupon
FROM dwd.orders o WHERE o.dt = '2024-03-01' AND o.total >= 10.5 GROUP BY o.user_id;
`, 100)
	b.SetBytes(int64(len(src)))
	var tokens []Token
	for b.Loop() {
		for l := (Lexer{Src: src}); l.Pos < len(src); {
			tokens = l.Statement(tokens[:0])
		}
	}
}
