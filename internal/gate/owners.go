package gate

// ownersReached lists the owners of the tables downstream of a change.
func (s *side) ownersReached(change *Change) []string {
	if s.owners.None() {
		return []string{}
	}
	tables := make([]string, len(change.Flows))
	for i, flow := range change.Flows {
		tables[i] = flow.To
	}
	return s.owners.OfAll(tables)
}

// ownersAt lists the owners of what the statement at a place fills or, failing that, of its file.
func (s *side) ownersAt(at Place) []string {
	if s.owners.None() || at.File == "" {
		return nil
	}
	target := ""
	for _, w := range s.graph.Facts(at.File).Writes {
		if int(w.Line) <= at.Line && (at.within == 0 || w.Start < at.within) {
			target = w.Target
		}
	}
	if owners := s.owners.Of(target); owners != nil {
		return owners
	}
	return s.owners.OfFile(at.File)
}
