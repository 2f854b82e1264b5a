package retention

import "github.com/bloodline-sql/bloodline/internal/analysis/facts"

// edge joins two columns by their numbers. A use that counts whoever reads its result, such as a filter, leads to wanted.
type edge struct{ from, to int32 }

const wanted = -1

// filled is the start of an edge that only says that its column is written.
const filled = -1

// feeds finds the columns whose values end only in columns that nobody reads.
// The edges into a column are a linked list, which takes 8 bytes for each of millions.
type feeds struct {
	// last is one more than the position in links of each column's last edge.
	last  []int32
	links []hop
	// useful marks the columns that reach a reader, and used those with any edge.
	useful, used, written []bool
}

type hop struct{ from, previous int32 }

func newFeeds(columns int) *feeds {
	return &feeds{last: make([]int32, columns), useful: make([]bool, columns), used: make([]bool, columns), written: make([]bool, columns)}
}

func (s *survey) edges(f *facts.File) (list []edge) {
	add := func(sources []facts.Source, to int32) {
		for i := range sources {
			if t := s.byName[sources[i].Table]; t != nil {
				if at := t.position(sources[i].Column); at >= 0 {
					list = append(list, edge{int32(t.firstColumn + at), to})
				}
			}
		}
	}
	for i := range f.Writes {
		w := &f.Writes[i]
		add(w.Rows, wanted)
		target := s.byName[w.Target]
		for j := range w.Columns {
			to := int32(wanted)
			if target != nil && !target.open && !target.isPartition(w.Columns[j].Name) {
				if at := target.position(w.Columns[j].Name); at >= 0 {
					to = int32(target.firstColumn + at)
				}
			}
			add(w.Columns[j].Sources, to)
			if to != wanted && len(w.Columns[j].Sources) == 0 {
				list = append(list, edge{from: filled, to: to})
			}
		}
	}
	return list
}

func (f *feeds) add(edges []edge) {
	for _, e := range edges {
		if e.to != wanted {
			f.written[e.to] = true
		}
		if e.from == filled {
			continue
		}
		f.used[e.from] = true
		if e.to == wanted {
			f.useful[e.from] = true
		} else {
			f.links = append(f.links, hop{e.from, f.last[e.to]})
			f.last[e.to] = int32(len(f.links))
		}
	}
}

// want marks columns of a table as read by something that counts.
func (f *feeds) want(t *table, columns []string) {
	for _, name := range columns {
		if at := t.position(name); at >= 0 {
			f.add([]edge{{from: int32(t.firstColumn + at), to: wanted}})
		}
	}
}

// spread carries usefulness upstream. Every column is useful in the tables that pass a test.
func (f *feeds) spread(tables []*table, allUseful func(*table) bool) {
	var queue []int32
	for _, t := range tables {
		all := allUseful(t)
		for column := t.firstColumn; column < t.firstColumn+len(t.columns); column++ {
			f.useful[column] = f.useful[column] || all
			if f.useful[column] {
				queue = append(queue, int32(column))
			}
		}
	}
	for len(queue) > 0 {
		column := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		for at := f.last[column]; at > 0; at = f.links[at-1].previous {
			if from := f.links[at-1].from; !f.useful[from] {
				f.useful[from], queue = true, append(queue, from)
			}
		}
	}
}

func (f *feeds) feedsOnlyUnread(column int) bool { return f.used[column] && !f.useful[column] }
