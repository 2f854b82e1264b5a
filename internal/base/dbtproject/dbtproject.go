// Package dbtproject reads where a dbt project keeps its files.
package dbtproject

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The names of dbt's own files. The last two are in the folder Target.
const (
	FileName = "dbt_project.yml"
	Ignore   = ".dbtignore"
	Manifest = "manifest.json"
	Catalog  = "catalog.json"
)

// Layout names folders from the project's own.
type Layout struct {
	Target string
	// Packages are where `dbt deps` installs them, and Tables hold models and snapshots.
	Packages, Tables []string
	// NoJobs hold output, packages and macros, whose SQL is not read by itself.
	NoJobs []string
}

// Parse reads dbt_project.yml. Whatever it cannot read is taken to be dbt's default.
func Parse(text string) Layout {
	project := struct {
		Target    string   `yaml:"target-path"`
		Packages  string   `yaml:"packages-install-path"`
		Macros    []string `yaml:"macro-paths"`
		Models    []string `yaml:"model-paths"`
		Sources   []string `yaml:"source-paths"`
		Snapshots []string `yaml:"snapshot-paths"`
		Tests     []string `yaml:"test-paths"`
	}{Target: "target", Packages: "dbt_packages", Macros: []string{"macros"}, Sources: []string{"models"}, Snapshots: []string{"snapshots"}, Tests: []string{"tests"}}
	_ = yaml.Unmarshal([]byte(text), &project) // dbt itself reports a fault here
	if project.Target == "" || strings.Contains(project.Target, "{{") {
		project.Target = "target"
	}
	if project.Packages == "" || strings.Contains(project.Packages, "{{") {
		project.Packages = "dbt_packages"
	}
	if project.Models == nil {
		project.Models = project.Sources // their name before dbt 1.0
	}
	layout := Layout{
		Target:   path.Clean(project.Target),
		Packages: []string{path.Clean(project.Packages), "dbt_modules"},
		Tables:   append(project.Models, project.Snapshots...),
	}
	layout.NoJobs = slices.Concat(project.Macros, layout.Packages, []string{layout.Target})
	for _, folder := range project.Tests {
		layout.NoJobs = append(layout.NoJobs, path.Join(folder, "generic"))
	}
	return layout
}
