// Package dbtproject reads where a dbt project keeps its files.
package dbtproject

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The names of dbt's own files. The last two are in the folder Target.
const (
	FileName = "dbt_project.yml"
	Manifest = "manifest.json"
	Catalog  = "catalog.json"
)

// Layout names folders from the project's own.
type Layout struct {
	Target string
	// NoJobs hold output, packages and macros, whose SQL counts through the manifest alone.
	NoJobs []string
}

// Parse reads dbt_project.yml. Whatever it cannot read is taken to be dbt's default.
func Parse(text string) Layout {
	project := struct {
		Target   string   `yaml:"target-path"`
		Packages string   `yaml:"packages-install-path"`
		Macros   []string `yaml:"macro-paths"`
	}{"target", "dbt_packages", []string{"macros"}}
	_ = yaml.Unmarshal([]byte(text), &project) // dbt itself reports a fault here
	if project.Target == "" || strings.Contains(project.Target, "{{") {
		project.Target = "target"
	}
	return Layout{Target: path.Clean(project.Target), NoJobs: append(project.Macros, project.Target, project.Packages, "dbt_modules", "tests/generic")}
}
