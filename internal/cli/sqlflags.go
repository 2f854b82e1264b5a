package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// readFlags say how SQL is read. They win over the configuration.
type readFlags struct {
	dialect *choice
	vars    []string
}

func addReadFlags(cmd *cobra.Command) *readFlags {
	f := &readFlags{dialect: choiceFlag(cmd, "dialect", "", "the SQL dialect", dialect.List()...)}
	cmd.Flags().StringArrayVar(&f.vars, "var", nil, "give a variable a value, as `NAME=VALUE` (repeatable)")
	return f
}

func (f *readFlags) variables() (map[string]string, error) {
	vars := map[string]string{}
	for _, pair := range f.vars {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--var %q: write it as NAME=VALUE", pair)
		}
		vars[name] = value
	}
	return vars, nil
}

// sqlFlags are the flags of every command that takes SQL files.
type sqlFlags struct {
	*readFlags
	schemas []string
}

func addSQLFlags(cmd *cobra.Command) *sqlFlags {
	f := &sqlFlags{readFlags: addReadFlags(cmd)}
	cmd.Flags().StringArrayVar(&f.schemas, "schema", nil, "take tables from `PATH`: DDL, a metastore export or a folder of them (repeatable)")
	return f
}
