// Package slab allocates the many small nodes of a tree a chunk at a time.
package slab

import "reflect"

// Of hands out values from chunks, which grow as more are taken. The zero value is ready.
type Of[T any] struct {
	// chunk's length is how much of it has been taken.
	chunk []T
	taken int
}

// Take gives n zero values, in a list with no room to grow.
func (s *Of[T]) Take(n int) []T {
	s.taken += n
	if len(s.chunk)+n > cap(s.chunk) {
		const firstBytes = 512 // most trees are small
		first := firstBytes / int(reflect.TypeFor[T]().Size())
		size := min(max(2, first, 2*cap(s.chunk)), 256)
		if n > size {
			return make([]T, n)
		}
		s.chunk = make([]T, 0, size)
	}
	start := len(s.chunk)
	s.chunk = s.chunk[:start+n]
	return s.chunk[start : start+n : start+n]
}

// Reset readies it to hand out as much again without allocating. Nothing that it gave may be used afterwards.
func (s *Of[T]) Reset() {
	const largest = 4096
	clear(s.chunk)
	if s.taken > cap(s.chunk) && cap(s.chunk) < largest {
		s.chunk = make([]T, min(2*s.taken, largest))
	}
	s.chunk, s.taken = s.chunk[:0], 0
}

// Put gives a copy of a value.
func (s *Of[T]) Put(value T) *T {
	slot := &s.Take(1)[0]
	*slot = value
	return slot
}

// List gives a copy of a list, or nil for an empty one.
func (s *Of[T]) List(values ...T) []T {
	if len(values) == 0 {
		return nil
	}
	list := s.Take(len(values))
	copy(list, values)
	return list
}

// Append is the built-in append, which takes the room that it needs from the chunks.
func (s *Of[T]) Append(list []T, value T) []T {
	if len(list) == cap(list) {
		list = append(s.Take(max(2*len(list), 1))[:0], list...)
	}
	return append(list, value)
}

// Pop moves the top of a stack, from mark on, into a list of its own.
func (s *Of[T]) Pop(stack *[]T, mark int) []T {
	list := s.List((*stack)[mark:]...)
	clear((*stack)[mark:])
	*stack = (*stack)[:mark]
	return list
}
