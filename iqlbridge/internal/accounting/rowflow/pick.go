package rowflow

import (
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// picker follows chosen output rows back to the tables.
type picker struct {
	*Flow
	affect bool
	// key is the one column of every set of keys.
	key string
	// wanted holds the sets of keys that have been picked from each operator.
	wanted map[*op][]*sqlgen.Relation
	// shown holds the columns whose values reach the output.
	shown map[string]bool
}

// Picks gives, for each Source, its rows that lie behind the output rows which pass
// a test: those that they were taken from or, with affect, all that influenced them.
// A Source that no such row can come from is left out.
func (f *Flow) Picks(test string, affect bool) map[*Source]*sqlgen.Relation {
	p := &picker{Flow: f, affect: affect, key: f.Program.NewName("picked"), wanted: map[*op][]*sqlgen.Relation{}, shown: map[string]bool{}}
	for _, field := range f.Fields {
		p.shown[field.Value.SQL] = true
	}
	p.want(f.root, f.root.key.SQL, f.root.rel.Name+" WHERE "+test)
	for _, o := range slices.Backward(f.ops) {
		if len(p.wanted[o]) > 0 {
			p.descend(o)
		}
		for _, item := range o.items {
			if p.shown[item.Name] {
				for _, word := range sqlgen.Words(item.SQL) {
					p.shown[word] = true
				}
			}
		}
	}
	picks := map[*Source]*sqlgen.Relation{}
	for _, s := range f.Sources {
		if len(p.wanted[s.op]) > 0 {
			picks[s] = p.picked(s.op)
			picks[s].Local = true
		}
	}
	return picks
}

func (p *picker) want(o *op, key, from string) {
	p.wanted[o] = append(p.wanted[o], p.Program.Add("keys", sqlgen.Select{Items: []sqlgen.Item{{Name: p.key, SQL: key}}, From: from}))
}

// picked is the rows of an operator whose keys are wanted.
func (p *picker) picked(o *op) *sqlgen.Relation {
	arms := make([]sqlgen.Select, len(p.wanted[o]))
	for i, keys := range p.wanted[o] {
		arms[i] = sqlgen.Select{Items: sqlgen.Keep(p.key), From: keys.Name}
	}
	rows := p.Program.Where("picks", o.rel, o.key.SQL+" IN (SELECT "+p.key+" FROM "+p.Program.Add("keys", arms...).Name+")")
	rows.Stored = true
	return rows
}

func (p *picker) descend(o *op) {
	if o.kind == opLeaf {
		return
	}
	input := o.inputs[0]
	if o.kind == opMap || o.kind == opSelect || o.kind == opWindow { // these keep their input's keys
		p.wanted[input] = append(p.wanted[input], p.wanted[o]...)
	}
	switch o.kind {
	case opWindow, opGroup:
		picked := p.picked(o)
		for _, on := range p.sourcesOf(o) {
			p.want(input, "i."+input.key.SQL, input.rel.Name+" i JOIN "+picked.Name+" p ON "+on)
		}
	case opUnion:
		picked := p.picked(o)
		for i, arm := range o.inputs {
			p.want(arm, arm.key.SQL, arm.rel.Name+" WHERE "+o.armKeys[i]+" IN (SELECT "+o.key.SQL+" FROM "+picked.Name+")")
		}
	case opExplode:
		p.want(input, input.key.SQL, p.picked(o).Name)
	case opJoin:
		p.descendJoin(o)
	}
}

// sourcesOf lists the conditions, any of which makes an input row a source of a picked row.
func (p *picker) sourcesOf(o *op) []string {
	reads := slices.DeleteFunc(slices.Clone(o.reads), func(r read) bool { return !p.affect && r.result != "" && !p.shown[r.result] })
	if o.kind == opGroup && len(reads) > 1 { // the aggregates narrow the group down
		reads = reads[1:]
	}
	var conditions []string
	for _, r := range reads {
		on := r.peers
		if !p.affect {
			on = sqlgen.All(on, r.origin)
		}
		if (p.affect || r.origin != never) && !slices.Contains(conditions, on) {
			conditions = append(conditions, on)
		}
	}
	return conditions
}

func (p *picker) descendJoin(o *op) {
	picked := p.picked(o)
	for i, input := range o.inputs {
		isShown := func(item sqlgen.Item) bool { return p.shown[item.Name] }
		if i == 1 && o.lookup == scalar && !p.affect && !slices.ContainsFunc(input.items, isShown) {
			continue
		}
		p.want(input, input.key.SQL, picked.Name)
		// That a row has no partner depends on every row of the other side.
		switch {
		case !p.affect:
		case i == 1 && o.lookup == nonMember:
			p.wantAll(input, picked.Name)
		case o.lookup == notLookup && o.sides[1-i].unmatched == nil:
			p.wantAll(input, picked.Name+" WHERE "+input.key.SQL+" IS NULL")
		}
	}
}

// wantAll picks every row of an operator if there is any row in from. In a subquery,
// that is every row before they were paired with the outer values.
func (p *picker) wantAll(o *op, from string) {
	if o.correlated {
		for _, input := range o.inputs {
			p.wantAll(input, from)
		}
		return
	}
	count := p.Program.NewName("n")
	counted := p.Program.Add("any", sqlgen.Select{Items: []sqlgen.Item{{Name: count, SQL: "count(*)"}}, From: from})
	counted.Stored = true
	p.want(o, o.key.SQL, counted.Name+" CROSS JOIN "+o.rel.Name+" WHERE "+count+" > 0")
}
