package retention

import (
	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
)

// rebuild lengthens each reader's window by the days of its target that must be
// recomputable. A job is rerun whole, so that is reckoned by table. A table that
// no known statement reads adds nothing.
func (s *survey) rebuild() {
	successors := make([][]int, len(s.tables))
	for i, t := range s.tables {
		successors[i] = s.builds[i]
		if t.layout != nil {
			successors[i] = nil
			for _, r := range t.readers {
				successors[i] = append(successors[i], s.targets(t, &r)...)
			}
		}
	}
	needs := make([]datefilter.Window, len(s.tables))
	inCycle := make([]bool, len(s.tables))
	for _, component := range link.Components(successors) {
		for _, i := range component {
			inCycle[i] = true
		}
		var need datefilter.Window
		for _, i := range component {
			need = need.Or(s.need(s.tables[i], needs, inCycle))
		}
		for _, i := range component {
			needs[i], inCycle[i] = datefilter.Window{Status: need.Status, Lookback: need.Lookback}, false
		}
		for _, i := range component {
			s.lengthen(s.tables[i], needs)
		}
	}
}

// targets lists the tables that a reader feeds. One that fills a temporary table may feed any that is built from t.
func (s *survey) targets(t *table, r *Reader) []int {
	if r.Staged {
		return s.builds[t.number]
	} else if target := s.byName[r.Target]; target != nil && !r.InView {
		return []int{target.number}
	}
	return nil
}

// need is how far back a table must be recomputable.
func (s *survey) need(t *table, needs []datefilter.Window, inCycle []bool) (need datefilter.Window) {
	if t.layout == nil {
		for _, target := range s.builds[t.number] {
			need = need.Or(needs[target])
		}
		return need
	}
	for i := range t.readers {
		r := &t.readers[i]
		need = need.Or(r.Window)
		for _, target := range s.targets(t, r) {
			if inCycle[target] && r.Window.Lookback > 0 { // each day is built on an earlier one
				return datefilter.Window{Status: datefilter.Unbounded}
			}
			need = need.Or(extend(r.Window, needs[target], ""))
		}
	}
	return need
}

func (s *survey) lengthen(t *table, needs []datefilter.Window) {
	for i := range t.readers {
		r := &t.readers[i]
		own := r.Window
		for _, target := range s.targets(t, r) {
			r.Window = r.Window.Or(extend(own, needs[target], s.tables[target].name))
		}
	}
}

func extend(own, further datefilter.Window, target string) datefilter.Window {
	switch {
	case own.Status != datefilter.Bounded:
	case further.Status == datefilter.Unbounded:
		own.Status, own.Reason = further.Status, "it feeds "+target+", whose whole history may have to be rebuilt"
	case further.Status == datefilter.Uncertain:
		own.Status, own.Reason = further.Status, "it feeds "+target+", and how much of that is read is not known"
	default:
		own.Lookback += further.Lookback
	}
	return own
}
