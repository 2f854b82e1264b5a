package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Owner says whom to tell of a change to some tables.
type Owner struct {
	Tables []string `yaml:"tables" required:"true" doc:"Names or globs of tables."`
	Owner  string   `yaml:"owner" required:"true" doc:"A team or a person, such as @acme/risk."`
}

// Consumer is a reader outside the repository, such as a dashboard or an export.
type Consumer struct {
	Name         string   `yaml:"name" required:"true" doc:"It is the table consumer.NAME in the graph."`
	Reads        []string `yaml:"reads" required:"true" doc:"The tables, columns and keys that it reads."`
	LookbackDays *int     `yaml:"lookback_days" check:"natural" doc:"How many days back it reads. Without it, that is not known."`
	Owner        string   `yaml:"owner" doc:"Whom to tell of a change that reaches it."`
}

var consumerName = regexp.MustCompile(`^[\p{L}\p{N}_ -]+$`)

func (c *Consumer) validate() error {
	if !consumerName.MatchString(c.Name) {
		return fmt.Errorf("the name %q may hold only letters, digits, spaces, _ and -", c.Name)
	}
	for _, read := range c.Reads {
		name, key, _ := strings.Cut(read, ":$")
		_, validKey := keypath.Parse("$" + key)
		if name = strings.TrimSpace(name); !validKey || name == "" || strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".") {
			return fmt.Errorf("%q is not db.table, db.table.column or db.table.column:$.key", read)
		}
	}
	return nil
}

// TagFile is a file that declares tags: in a field of their own or, if Field is set, by a catalog's own flags.
type TagFile struct {
	File   string   `yaml:"file" required:"true" doc:"A CSV or JSON file with a row for each column or table."`
	Field  string   `yaml:"field" doc:"The field that classifies a row, in place of \"tag\"."`
	Values []string `yaml:"values" doc:"The values of that field that mean the tag, in any letter case."`
	Tag    string   `yaml:"tag" doc:"The tag for those rows. Without it, the field's value is the tag."`
}

func (f *TagFile) setScalar(text string) { f.File = text }

func (f *TagFile) validate() error {
	switch {
	case f.Field == "" && (f.Values != nil || f.Tag != ""):
		return errors.New("values and tag need a field")
	case f.Tag != "" && f.Values == nil:
		return errors.New("list the values of the field that mean this tag")
	}
	return nil
}

// TagFileNames lists the files under tag_files.
func (c *Config) TagFileNames() (names []string) {
	for _, f := range c.TagFiles {
		names = append(names, f.File)
	}
	return names
}
