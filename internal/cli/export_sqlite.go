package cli

import (
	"github.com/bloodline-sql/bloodline/internal/export"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/tags"
	"github.com/bloodline-sql/bloodline/ttl"
)

// exportSQLite writes the graph, with the tags and the retention advice, to a database of its own.
func exportSQLite(e *export.Exporter, project *config.Project, g *lineage.Graph, path string) error {
	d, err := export.CreateDatabase(path)
	if err != nil {
		return err
	}
	e.SQLite(d, ownership.New(inner(g), project.Config, project.Root).Text)
	d.Fail(exportTags(d, project, g))
	d.Fail(exportAdvice(d, project, g))
	return d.Finish()
}

func exportTags(d *export.Database, project *config.Project, g *lineage.Graph) error {
	add := func(t tags.Tagged) {
		d.AddTag(export.TagRow{Tag: t.Tag, Name: t.Name, Table: t.Table, Declared: t.Declared, Certain: !bool(t.Guessed)})
	}
	_, err := tags.Propagate(g, tags.Options{Dir: project.Root, ConfigPath: project.ConfigPath, Hops: 1, Each: add})
	return err
}

func exportAdvice(d *export.Database, project *config.Project, g *lineage.Graph) error {
	complete := false
	add := func(name, table string, v *ttl.Verdict) {
		row := export.AdviceRow{
			Name: name, Table: table, Status: string(v.Status), LookbackDays: v.LookbackDays, TTLDays: v.TTLDays, Pinned: v.Pinned, KeepLatest: v.KeepLatest,
			Complete: complete,
		}
		if v.Because != nil {
			row.File, row.Line = v.Because.File, v.Because.Line
		}
		d.AddAdvice(row)
	}
	opts := ttl.Options{Dir: project.Root, ConfigPath: project.ConfigPath}
	opts.Begin = func(advice *ttl.Report) { complete = advice.Complete }
	opts.EachTable = func(t ttl.Table, columns []ttl.Column) {
		add(t.Name, t.Name, t.Verdict)
		for _, c := range columns {
			add(c.Name, c.Table, c.Verdict)
		}
	}
	_, err := ttl.Advise(g, opts)
	return err
}
