package sqlgen

import "strings"

// Defer puts a refusal off until a query needs the value that was refused. It gives SQL to stand
// for that value, which names the columns that the value would have read.
func (p *Program) Defer(refusal *Refusal, reads ...string) string {
	name := p.NewName("refused")
	p.refusals[name] = refusal
	return name + "(" + strings.Join(reads, ", ") + ")"
}

// RefusalOf gives the deferred refusal on which some SQL rests, or nil if it can be run.
func (p *Program) RefusalOf(sql string) *Refusal {
	if len(p.refusals) == 0 {
		return nil
	}
	for _, word := range Words(sql) {
		if refusal := p.refusals[word]; refusal != nil {
			return refusal
		}
	}
	return nil
}

// Require panics with the deferred refusal on which some SQL rests, if there is one.
func (p *Program) Require(sql string) {
	if refusal := p.RefusalOf(sql); refusal != nil {
		panic(refusal)
	}
}

// inheritRefusals marks the columns that are computed from refused values.
func (p *Program) inheritRefusals(arms []Select) {
	for _, arm := range arms {
		for _, item := range arm.Items {
			if refusal := p.RefusalOf(item.SQL); refusal != nil {
				p.refusals[item.Name] = refusal
			}
		}
	}
}
