package binder

import (
	"maps"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// forward is what a file has done to the catalog when a rollback starts. The rollback
// is bound, so that its reads and writes are known, and then this is put back.
type forward struct {
	local, notes map[string]*catalog.Table
	declared     map[string]*catalog.Declaration
}

// enterRollback keeps the file's changes to the catalog, unless a rollback has already begun.
func (s *session) enterRollback() {
	if s.forward != nil {
		return
	}
	s.forward = &forward{local: maps.Clone(s.local), notes: maps.Clone(s.notes), declared: s.declared}
	s.declared = make(map[string]*catalog.Declaration, len(s.declared))
	for name, d := range s.forward.declared {
		s.declared[name] = new(*d)
	}
}

// leaveRollback forgets what a rollback has done to the catalog, if one has begun.
func (s *session) leaveRollback() {
	if s.forward != nil {
		s.local, s.notes, s.declared = s.forward.local, s.forward.notes, s.forward.declared
		s.forward = nil
	}
}
