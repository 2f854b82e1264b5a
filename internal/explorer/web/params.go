package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/explorer"
)

// params reads a query string. A bad value gives the default, and err keeps the first of them.
type params struct {
	values url.Values
	err    error
}

func (p *params) reject(message string) {
	if p.err == nil {
		p.err = explorer.Refuse(explorer.Invalid, "%s", message)
	}
}

func (p *params) text(name string) string {
	const longest = 2_000
	if text := p.values.Get(name); len(text) <= longest {
		return text
	}
	p.reject(fmt.Sprintf("%s is longer than %d bytes", name, longest))
	return ""
}

func (p *params) number(name string, initial, least, most int) int {
	if text := p.text(name); text != "" {
		if n, err := strconv.Atoi(text); err == nil && n >= least && n <= most {
			return n
		}
		p.reject(fmt.Sprintf("%s must be a whole number from %d to %d", name, least, most))
	}
	return initial
}

// choice takes one of some words, by default the first.
func (p *params) choice(name string, words ...string) string {
	if text := p.text(name); slices.Contains(words, text) {
		return text
	} else if text != "" {
		p.reject(name + " must be one of " + strings.Join(words, ", "))
	}
	return words[0]
}
