package ranger

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bloodline-sql/bloodline/internal/project/config"
)

// These mirror the configuration's types, and leave out what is empty.
type (
	yamlConfig struct {
		Masks []yamlMask          `yaml:"masks,omitempty"`
		Roles map[string]yamlRole `yaml:"roles,omitempty"`
	}
	yamlMask struct {
		Tag        string   `yaml:"tag,omitempty"`
		Column     string   `yaml:"column"`
		Method     string   `yaml:"method"`
		Expression string   `yaml:"expression,omitempty"`
		Except     []string `yaml:"except,omitempty,flow"`
	}
	yamlRole struct {
		Grants []yamlGrant `yaml:"grants"`
	}
	yamlGrant struct {
		Table   string   `yaml:"table"`
		Except  []string `yaml:"except,omitempty,flow"`
		Actions []string `yaml:"actions,omitempty,flow"`
		// Columns is nil for all of them; an empty list is none.
		Columns *[]string           `yaml:"columns,omitempty,flow"`
		Rows    map[string][]string `yaml:"rows,omitempty,flow"`
	}
)

// YAML writes the masks and roles as bloodline.yaml has them.
func (i *Imported) YAML() (string, error) {
	c := yamlConfig{Roles: map[string]yamlRole{}}
	for _, m := range i.Masks {
		c.Masks = append(c.Masks, yamlMask(m))
	}
	for _, name := range slices.Sorted(maps.Keys(i.Roles)) {
		var role yamlRole
		for _, g := range merged(i.Roles[name]) {
			grant := yamlGrant{Table: g.Table, Except: g.Except, Actions: g.Actions, Rows: g.Rows}
			if slices.Equal(g.Actions, []string{read}) {
				grant.Actions = nil
			}
			if g.Columns != nil {
				grant.Columns = &g.Columns
			}
			role.Grants = append(role.Grants, grant)
		}
		c.Roles[name] = role
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(c); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

// merged joins the grants that differ only in their action.
func merged(grants []config.Grant) (list []config.Grant) {
	for _, g := range grants {
		i := slices.IndexFunc(list, func(other config.Grant) bool {
			other.Actions = g.Actions
			return reflect.DeepEqual(other, g)
		})
		if i < 0 {
			list = append(list, g)
		} else {
			list[i].Actions = []string{read, write}
		}
	}
	return list
}
