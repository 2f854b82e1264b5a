package codec

import (
	"strings"
	"sync"
)

// Keeper is for strings that outlive their record. Each string of a record holds
// the whole blob in memory; a kept one is a copy, shared with its equals.
// The zero value is ready, and is safe for concurrent use.
type Keeper struct {
	mu   sync.Mutex
	kept map[string]string
}

// Keep replaces strings with kept ones.
func (k *Keeper) Keep(texts ...*string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, text := range texts {
		*text = k.copyOf(*text)
	}
}

// List gives a kept copy of a list.
func (k *Keeper) List(texts []string) []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = k.copyOf(text)
	}
	return list
}

func (k *Keeper) copyOf(text string) string {
	kept, ok := k.kept[text]
	if !ok {
		if k.kept == nil {
			k.kept = map[string]string{}
		}
		kept = strings.Clone(text)
		k.kept[kept] = kept
	}
	return kept
}
