package ranger

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// These mirror the configuration's types, and leave out what is empty.
type (
	yamlConfig struct {
		Masks []yamlMask          `yaml:"masks,omitempty"`
		Roles map[string]yamlRole `yaml:"roles,omitempty"`
	}
	yamlMask struct {
		Tag        string   `yaml:"tag,omitempty"`
		Column     string   `yaml:"column,omitempty"`
		Method     string   `yaml:"method"`
		Expression string   `yaml:"expression,omitempty"`
		Except     []string `yaml:"except,omitempty,flow"`
	}
	yamlRole struct {
		Grants     []yamlGrant `yaml:"grants"`
		DeniedTags []string    `yaml:"denied_tags,omitempty,flow"`
	}
	yamlGrant struct {
		Table  string   `yaml:"table"`
		Except []string `yaml:"except,omitempty,flow"`
		// Actions is nil for read alone, and Columns for all of them; an empty list is none.
		Actions *[]string           `yaml:"actions,omitempty,flow"`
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
		role := yamlRole{DeniedTags: i.DeniedTags[name]}
		for _, g := range merged(i.Roles[name]) {
			grant := yamlGrant{Table: g.Table, Except: g.Except, Rows: g.Rows}
			if !slices.Equal(g.Actions, []string{read}) {
				grant.Actions = &g.Actions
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
			list[i].Actions = slices.Concat(list[i].Actions, g.Actions)
		}
	}
	for i, g := range list {
		list[i].Actions = shortened(g.Actions)
	}
	return list
}

// shortened puts actions in order, with write in place of all its kinds.
func shortened(have []string) []string {
	list := slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return !slices.Contains(have, action) })
	if first := len(list) - len(policy.KindsOfWrite); first >= 0 && list[first] != read {
		return append(list[:first], string(policy.Write))
	}
	return list
}
