package explorer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
)

// Match is a tag, a database, a table, a column or a key that a search found.
type Match struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Table is that of a column or a key.
	Table   string `json:"table,omitempty"`
	Comment string `json:"comment,omitempty"`
	rank    rank
}

// Matches are the best of what a search found.
type Matches struct {
	Page[Match]
	// Pending is true while the columns or the keys are being indexed, and so were not searched.
	Pending bool `json:"pending"`
}

// rank says how well a word matches; lower is better.
type rank uint8

const (
	whole rank = iota
	atStart
	atWord
	inside
	inComment
	nowhere
)

func rankIn(name, comment, word string) rank {
	at := strings.Index(name, word)
	switch {
	case name == word:
		return whole
	case at == 0:
		return atStart
	case at > 0 && strings.ContainsRune("._ -/'", rune(name[at-1])):
		return atWord
	case at > 0:
		return inside
	case strings.Contains(comment, word):
		return inComment
	}
	return nowhere
}

var kindOrder = map[string]int{"tag": 0, "database": 1, "table": 2, "column": 3, "key": 4}

// ranking keeps the best few matches of any number.
type ranking struct {
	Page[Match]
	limit int
}

func compareMatches(a, b Match) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), kindOrder[a.Kind]-kindOrder[b.Kind], len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
}

// counts adds a match to the total, and reports whether its rank, kind and length could put it among the best.
func (r *ranking) counts(quality rank, kind string, length int) bool {
	if quality == nowhere {
		return false
	}
	r.Total++
	if len(r.Items) < r.limit {
		return true
	}
	worst := &r.Items[len(r.Items)-1]
	return quality < worst.rank || quality == worst.rank && (kind != worst.Kind || length <= len(worst.Name))
}

func (r *ranking) add(m Match) {
	at, _ := slices.BinarySearchFunc(r.Items, m, compareMatches)
	r.Items = firstOf(slices.Insert(r.Items, at, m), r.limit)
}

// mostWords bounds the work of a search, which goes through every name for each word.
const mostWords = 16

// query is what a user typed, in lower case.
type query struct {
	phrase string
	// words are cut at spaces, and parts also at the dots of a name and at the start of a key.
	words, parts []string
}

func parseQuery(text string) query {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, "`", "")))
	phrase := strings.Join(words, " ")
	parts := strings.Fields(strings.NewReplacer(":$", " ", "$.", " ", ".", " ").Replace(phrase))
	return query{phrase: phrase, words: words, parts: parts}
}

// Search finds the names that hold every word of the query, in any order. A word may also be in a comment,
// and all but one of a column's may be in the name of its table.
func (s *Snapshot) Search(ctx context.Context, p Paging) (Matches, error) {
	r := &ranking{Page: Page[Match]{Items: []Match{}}, limit: p.Offset + p.Limit}
	q := parseQuery(p.Query)
	if len(q.words) == 0 {
		return Matches{Page: r.Page}, nil
	}
	if max(len(q.words), len(q.parts)) > mostWords {
		return Matches{}, Refuse(Invalid, "a search takes at most %d words", mostWords)
	}
	ctx, cancel := context.WithTimeout(ctx, briefly/5)
	defer cancel()
	x, indexErr := s.index.get(ctx)
	keys, keysErr := s.keys.get(ctx)
	for _, err := range []error{indexErr, keysErr} {
		if err != nil && !errors.Is(err, ErrPending) {
			return Matches{}, err
		}
	}
	for _, tag := range s.tagNames() {
		r.consider(Match{Kind: "tag", Name: tag, rank: rankWords(strings.ToLower(tag), "", q.words)})
	}
	for _, database := range s.databases() {
		r.consider(Match{Kind: "database", Name: database.Name, rank: rankWords(database.Name, "", q.words)})
	}
	tables := s.graph.TableNames()
	for i, name := range tables {
		var about described
		if x != nil {
			about = x.comments[i]
		}
		quality := min(rankWords(name, about.folded, q.words), rankIn(name[strings.LastIndexByte(name, '.')+1:], "", q.phrase))
		r.consider(Match{Kind: "table", Name: name, Comment: about.comment, rank: quality})
	}
	if x != nil {
		fits := q.fitTables(tables)
		r.addColumns("column", x.columns, q, tables, fits)
		r.addColumns("key", keys, q, tables, fits)
	}
	r.Items = r.Items[min(p.Offset, len(r.Items)):]
	return Matches{Page: r.Page, Pending: indexErr != nil || keysErr != nil}, nil
}

func (r *ranking) consider(m Match) {
	if r.counts(m.rank, m.Kind, len(m.Name)) {
		r.add(m)
	}
}

func rankWords(name, comment string, words []string) (worst rank) {
	for _, word := range words {
		worst = max(worst, rankIn(name, comment, word))
	}
	return worst
}

// fitTables ranks each part of the query, by its position, as a qualifier in each table's name.
func (q query) fitTables(tables []string) [][]rank {
	fits := make([][]rank, len(q.parts))
	for j, part := range q.parts {
		fits[j] = make([]rank, len(tables))
		for i, name := range tables {
			switch {
			case !strings.Contains(name, part):
				fits[j][i] = nowhere
			case !slices.Contains(strings.Split(name, "."), part):
				fits[j][i] = inside
			}
		}
	}
	return fits
}

func (r *ranking) addColumns(kind string, columns []indexedColumn, q query, tables []string, fits [][]rank) {
	own := make([]rank, len(q.parts))
	for _, c := range columns {
		name, best := strings.ToLower(c.name), nowhere
		for j, part := range q.parts {
			own[j] = rankIn(name, c.folded, part)
			best = min(best, own[j])
		}
		alone := rankIn(name, c.folded, q.phrase)
		if min(alone, best) == nowhere {
			continue
		}
		for _, i := range c.tables {
			qualified := best
			for j := range q.parts {
				qualified = max(qualified, min(own[j], fits[j][i]))
			}
			quality := min(alone, qualified)
			if r.counts(quality, kind, len(tables[i])+1+len(c.name)) {
				r.add(Match{Kind: kind, Name: tables[i] + "." + c.name, Table: tables[i], Comment: c.comment, rank: quality})
			}
		}
	}
}

// listTags names the tags without spreading them.
func (s *Snapshot) listTags() []string {
	names := map[string]bool{}
	for name, tag := range s.project.Config.Tags {
		names[name] = true
		for _, next := range tag.Becomes {
			names[next] = true
		}
	}
	for _, d := range s.declaredTags() {
		names[d.Tag] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (s *Snapshot) declaredTags() []tagging.Declaration {
	declared, _ := tagging.Declared(s.project.Config, s.files()) // spreading the tags reports a fault in them
	return append(declared, tagging.Commented(s.graph)...)
}
