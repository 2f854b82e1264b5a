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

// index holds each different column once, with the tables that have it: millions of columns have far fewer names.
type index struct {
	// comments has one for each of the graph's TableNames.
	comments []described
	columns  []indexedColumn
}

// described is a comment, as written and in lower case.
type described struct{ comment, folded string }

func describe(comment string) described { return described{comment, strings.ToLower(comment)} }

type indexedColumn struct {
	name string
	described
	tables []int32
}

func (s *Snapshot) buildIndex() (*index, error) {
	names := s.graph.TableNames()
	x, positions := &index{comments: make([]described, len(names))}, map[[2]string]int{}
	for i, name := range names {
		t := s.graph.ReadTable(name)
		if t == nil {
			return nil, cmp.Or(s.Err(), Refuse(NotFound, "the graph lacks the table %s; scan again", name))
		}
		if t.Declared != nil {
			x.comments[i] = describe(strings.Clone(t.Declared.Comment))
		}
		for j, column := range t.Columns {
			key := [2]string{column}
			if t.Declared != nil && j < len(t.Declared.Columns) {
				key[1] = t.Declared.Columns[j].Comment
			}
			at, known := positions[key]
			if !known {
				key = [2]string{strings.Clone(key[0]), strings.Clone(key[1])} // or they would keep the table's whole record alive
				at, positions[key] = len(x.columns), len(x.columns)
				x.columns = append(x.columns, indexedColumn{name: key[0], described: describe(key[1])})
			}
			x.columns[at].tables = append(x.columns[at].tables, int32(i))
		}
	}
	return x, s.Err()
}

// Match is a table, a column or a tag that a search found.
type Match struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Table is that of a column.
	Table   string `json:"table,omitempty"`
	Comment string `json:"comment,omitempty"`
	rank    rank
}

// Matches are the best of what a search found.
type Matches struct {
	Page[Match]
	// Pending is true while the columns are being indexed, and so were not searched.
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
	case at > 0 && strings.ContainsRune("._ -", rune(name[at-1])):
		return atWord
	case at > 0:
		return inside
	case strings.Contains(comment, word):
		return inComment
	}
	return nowhere
}

var kindOrder = map[string]int{"tag": 0, "table": 1, "column": 2}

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

// Search finds the names that hold every word of the query, and the comments that hold all of it.
// For a column, the last word, or what follows the last dot, is looked for in its own name and the rest in its table's.
func (s *Snapshot) Search(ctx context.Context, query string, limit int) (Matches, error) {
	r := &ranking{Page[Match]{Items: []Match{}}, limit}
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(query, "`", "")))
	if len(words) == 0 {
		return Matches{Page: r.Page}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, briefly/5)
	defer cancel()
	x, err := s.index.get(ctx)
	if err != nil && !errors.Is(err, ErrPending) {
		return Matches{}, err
	}
	for _, tag := range s.tagNames() {
		if quality := rankWords(strings.ToLower(tag), words); r.counts(quality, "tag", len(tag)) {
			r.add(Match{Kind: "tag", Name: tag, rank: quality})
		}
	}
	tables, phrase := s.graph.TableNames(), strings.Join(words, " ")
	for i, name := range tables {
		var about described
		if x != nil {
			about = x.comments[i]
		}
		quality := min(rankWords(name, words), rankIn(name[strings.IndexByte(name, '.')+1:], about.folded, phrase))
		if r.counts(quality, "table", len(name)) {
			r.add(Match{Kind: "table", Name: name, Comment: about.comment, rank: quality})
		}
	}
	if x != nil {
		x.search(r, tables, phrase)
	}
	return Matches{r.Page, x == nil}, nil
}

func rankWords(name string, words []string) (worst rank) {
	for _, word := range words {
		worst = max(worst, rankIn(name, "", word))
	}
	return worst
}

func (x *index) search(r *ranking, tables []string, phrase string) {
	cut := strings.LastIndexAny(phrase, ". ")
	qualifiers, last := strings.Fields(phrase[:max(cut, 0)]), phrase[cut+1:]
	fits := make([]rank, len(tables))
	for i, name := range tables {
		fits[i] = rankWords(name, qualifiers)
		if fits[i] != nowhere && len(qualifiers) > 0 && !strings.HasSuffix(name, qualifiers[len(qualifiers)-1]) {
			fits[i] = inside
		}
	}
	for _, c := range x.columns {
		alone, qualified := rankIn(c.name, c.folded, phrase), rankIn(c.name, c.folded, last)
		if min(alone, qualified) == nowhere {
			continue
		}
		for _, i := range c.tables {
			if quality := min(alone, max(qualified, fits[i])); r.counts(quality, "column", len(tables[i])+1+len(c.name)) {
				r.add(Match{Kind: "column", Name: tables[i] + "." + c.name, Table: tables[i], Comment: c.comment, rank: quality})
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
	declared, _ := tagging.Declared(s.project.Config, s.files()) // spreading the tags reports a fault in them
	for _, d := range append(declared, tagging.Commented(s.graph)...) {
		names[d.Tag] = true
	}
	return slices.Sorted(maps.Keys(names))
}
