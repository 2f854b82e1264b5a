package accounting

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
)

// upstream lists some writes, and every write to a table that they read, however indirectly.
func (js *jobs) upstream(writes []*write) []*write {
	seen := map[string]bool{writes[0].TargetName(): true}
	writes = slices.Clone(writes)
	for i := 0; i < len(writes); i++ {
		for _, scan := range writes[i].scans {
			if name := scan.Table.Name; !seen[name] {
				seen[name], writes = true, append(writes, js.writers[name]...)
			}
		}
	}
	return writes
}

// verdicts is the static losses of some writes.
type verdicts struct {
	all []loss.Loss
	// accounted holds those that other writes take, by their place.
	accounted map[source.Span][]loss.Loss
}

// lossesOf lets any of the jobs account for a loss.
func (js *jobs) lossesOf(writes []*write) verdicts {
	scripts, wanted := make([]*rel.Script, len(js.all)), map[*rel.Write]bool{}
	for i, j := range js.all {
		scripts[i] = j.bound
	}
	for _, w := range writes {
		wanted[w.Write.Write] = true
	}
	v := verdicts{all: slices.DeleteFunc(loss.Find(scripts...), func(l loss.Loss) bool { return !wanted[l.Write] }), accounted: map[source.Span][]loss.Loss{}}
	for _, l := range v.all {
		if l.Accounted {
			v.accounted[l.Span] = append(v.accounted[l.Span], l)
		}
	}
	return v
}

func (v verdicts) published() []Loss {
	losses := make([]Loss, len(v.all))
	for i, l := range v.all {
		losses[i] = Loss{
			Step: Step{
				Kind:   string(l.Kind),
				Cause:  string(l.Cause),
				File:   l.File.Name,
				Line:   l.Line(),
				Target: l.Target,
				Reason: l.Description,
			},
			Accounted: l.Accounted,
			TakenBy:   l.TakenBy,
		}
	}
	return losses
}

func publishStep(s *rowflow.Step) Step {
	return Step{
		Kind:   string(s.Kind),
		Cause:  string(s.Cause),
		File:   s.File.Name,
		Line:   s.Line(),
		Target: s.Write.TargetName(),
		Reason: s.Reason,
	}
}

// judge says whether the rows of a table that a step drops are taken by another write.
func (v verdicts) judge(s *rowflow.Step, table string) Loss {
	for _, l := range v.accounted[s.Span] {
		same := l.Write == s.Write.Write && l.Kind == s.Kind && l.Cause == s.Cause && l.File.Name == s.File.Name
		if same && (s.Side == "" && s.Kind != loss.Except || l.TakenFrom == table) {
			return Loss{Step: publishStep(s), Accounted: true, TakenBy: l.TakenBy}
		}
	}
	return Loss{Step: publishStep(s)}
}
