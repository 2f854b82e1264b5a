package dbt

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

type value = macro.Value

func say(s string) value { return macro.String(s) }

// sayOrNone gives none for "".
func sayOrNone(s string) value {
	if s == "" {
		return macro.None{}
	}
	return say(s)
}

// textAt follows a path of keys, and gives "" if it leads nowhere.
func textAt(v value, path ...string) string { return macro.Text(macro.Get(v, path...)) }

// listAt follows a path of keys to a list, or to one item.
func listAt(v value, path ...string) []value { return macro.Items(macro.Get(v, path...)) }

func texts(v value, fallback ...string) (list []string) {
	if v == nil {
		return fallback
	}
	for _, item := range macro.Items(v) {
		list = append(list, item.String())
	}
	return list
}

// settings are the layers of a node's configuration, of which later ones win.
type settings []*macro.Dict

// dictSettings take a dictionary. In dbt_project.yml, any other key with a dictionary and no plus is a folder.
var dictSettings = []string{"meta", "partition_by", "column_types", "pre_hook", "post_hook", "snapshot_meta_column_names"}

// with adds a layer. It takes each spelling of a key: +post-hook is post_hook.
func (s settings) with(written value) settings {
	entries, _ := written.(*macro.Dict)
	if entries == nil {
		return s
	}
	layer := &macro.Dict{}
	for key, v := range entries.All {
		name, marked := strings.CutPrefix(key.String(), "+")
		name = strings.ReplaceAll(strings.TrimSpace(name), "-", "_")
		if _, isDict := v.(*macro.Dict); marked || !isDict || slices.Contains(dictSettings, name) {
			layer.Set(say(name), v)
		}
	}
	return append(slices.Clip(s), layer)
}

// withAll adds a layer in which nothing is a folder.
func (s settings) withAll(written value) settings {
	marked := &macro.Dict{}
	entries, _ := written.(*macro.Dict)
	for key, v := range entries.All {
		marked.Set(say("+"+strings.TrimPrefix(key.String(), "+")), v)
	}
	return s.with(marked)
}

// all gives the items that the layers have for a key whose values add up, as tags and hooks do.
func (s settings) all(key string) (found []value) {
	for _, layer := range s {
		found = append(found, macro.Items(layer.Get(key))...)
	}
	return found
}

// get gives the last value of any of some keys, or nil.
func (s settings) get(keys ...string) value {
	for _, layer := range slices.Backward(s) {
		for _, key := range keys {
			if v := layer.Get(key); v != nil {
				return v
			}
		}
	}
	return nil
}

// These are the settings of which dbt keeps the items, and the entries, of every layer.
var (
	appendedSettings = []string{"tags", "pre_hook", "post_hook", "packages"}
	mergedSettings   = []string{"meta", "column_types", "quoting", "docs", "contract", "snapshot_meta_column_names"}
)

// merged gives the entries that the layers have for a key, of which later ones win.
func (s settings) merged(key string) *macro.Dict {
	merged := &macro.Dict{}
	for _, layer := range s {
		entries, _ := layer.Get(key).(*macro.Dict)
		merged.Update(entries)
	}
	return merged
}

func (s settings) meta() *macro.Dict { return s.merged("meta") }
