package dbt

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
	"github.com/bloodline-sql/bloodline/parser/internal/template/jinja"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// project is what a dbt project's files say.
type project struct {
	found *host.Found
	user  Settings
	// config is dbt_project.yml, and target the profile's, which is empty if that is not at hand.
	config, target *value
	name, adapter  string
	dialect        ast.Dialect
	nodes          []*node
	// byName has each node under its name and, with a version, as name@version too.
	byName map[string]*node
	// sources has the tables under "source.table".
	sources   map[string]*node
	exposures []*value
	// macros has those of each package, the project's own under its name.
	macros map[string]map[string]*jinja.Macro
	// recorded has the manifest's nodes by name, and its sources as in sources.
	recorded map[string]*records.Record
	// recordedSchema is the target's when the manifest was made.
	recordedSchema string
}

func (p *project) quoting() dialect.Quoting { return dialect.Of(p.dialect).Quoting }

func (p *project) fault(file, cause string) {
	p.found.Fault(source.Diagnostic{Severity: source.Error, Code: source.CodeUnreadable, Message: "cannot read " + file + ": " + cause})
}

func (p *project) yaml(file, content string) *value {
	v, err := readYAML(content)
	if err != nil {
		p.fault(file, err.Error())
	}
	return v
}

// filesIn lists the files below some folders, by their paths from the project's.
func (p *project) filesIn(folders ...string) (files []string) {
	for _, folder := range folders {
		list, _ := p.found.Beside(path.Clean(folder) + "/")
		for line := range strings.Lines(list) {
			files = append(files, path.Join(folder, strings.TrimSuffix(line, "\n")))
		}
	}
	return files
}

func (p *project) read(file string) string {
	content, found := p.found.Beside(file)
	if !found {
		p.fault(file, "it is not text, or is too large")
	}
	return content
}

func loadProject(found *host.Found, content string, user Settings) *project {
	p := &project{found: found, user: user, byName: map[string]*node{}, sources: map[string]*node{}}
	p.config = p.yaml(dbtproject.FileName, content)
	p.name = p.config.Get("name").Str()
	p.loadMacros()
	p.loadManifest(dbtproject.Parse(content).Target)
	p.loadTarget()
	var documents []*value
	for _, kind := range []struct{ name, section, key, folder string }{
		{model, "models", "model-paths", "models"}, {snapshot, "snapshots", "snapshot-paths", "snapshots"}, {seed, "seeds", "seed-paths", "seeds"},
		{query, "analyses", "analysis-paths", "analyses"}, {query, "tests", "test-paths", "tests"},
	} {
		former := p.config.Get(map[string]string{model: "source-paths", seed: "data-paths"}[kind.name])
		for _, folder := range texts(cmp.Or(p.config.Get(kind.key), former), kind.folder) {
			for _, file := range p.filesIn(folder) {
				if extension := path.Ext(file); extension == ".yml" || extension == ".yaml" {
					documents = append(documents, p.yaml(file, p.read(file)))
				} else if !strings.HasPrefix(file, path.Join(folder, "generic")+"/") || kind.name != query {
					p.addFile(kind.name, file, p.folderSettings(kind.section, strings.TrimPrefix(file, path.Clean(folder)+"/")))
				}
			}
		}
	}
	for _, document := range documents {
		p.addProperties(document)
	}
	return p
}

func (p *project) loadMacros() {
	p.macros = map[string]map[string]*jinja.Macro{p.name: {}}
	add := func(pkg, file string) {
		if p.macros[pkg] == nil {
			p.macros[pkg] = map[string]*jinja.Macro{}
		}
		if path.Ext(file) == ".sql" {
			maps.Copy(p.macros[pkg], jinja.Macros(p.read(file)))
		}
	}
	for _, file := range p.filesIn(texts(p.config.Get("macro-paths"), "macros")...) {
		add(p.name, file)
	}
	for _, folder := range []string{cmp.Or(p.config.Get("packages-install-path").Str(), "dbt_packages"), "dbt_modules"} {
		for _, file := range p.filesIn(folder) {
			if pkg, rest, _ := strings.Cut(strings.TrimPrefix(file, path.Clean(folder)+"/"), "/"); strings.HasPrefix(rest, "macros/") {
				add(pkg, file)
			}
		}
	}
}

func (p *project) loadManifest(target string) {
	p.recorded = map[string]*records.Record{}
	content, _ := p.found.Beside(path.Join(target, dbtproject.Manifest))
	manifest, fault := jsontext.Parse("", new(text.Whole(content)), 0, len(content))
	if fault != nil { // its own file reports that
		return
	}
	p.adapter = manifest.Get("metadata").Get("adapter_type").Scalar()
	for _, section := range []string{"nodes", "sources"} {
		for id, entry := range manifest.Get(section).Members() {
			if parts := strings.SplitN(id, ".", 3); len(parts) == 3 && (parts[1] == p.name || p.recorded[parts[2]] == nil) {
				p.recorded[parts[2]] = records.Of(entry)
				if parts[0] == model && entry.Get("config").Get("schema").Scalar() == "" {
					p.recordedSchema = entry.Get("schema").Scalar()
				}
			}
		}
	}
}

func (p *project) loadTarget() {
	p.target = dict(nil)
	content, found := p.found.Beside("profiles.yml")
	if !found {
		return
	}
	profile := p.yaml("profiles.yml", content).Get(cmp.Or(p.config.Get("profile").Str(), p.name))
	name := p.setting(profile.Get("target"))
	output := profile.Get("outputs").Get(name)
	entries := map[string]*value{"name": say(name)}
	for key, spellings := range map[string][]string{"type": {"type"}, "schema": {"schema", "dataset"}} {
		for _, spelling := range spellings {
			if written := p.setting(output.Get(spelling)); written != "" {
				entries[key] = say(written)
			}
		}
	}
	p.target = dict(entries)
	p.adapter = cmp.Or(p.target.Get("type").Str(), p.adapter)
}

// folderSettings gives the layers of dbt_project.yml that hold for a file, by its path within its kind's folder.
func (p *project) folderSettings(section, file string) (layers settings) {
	at := p.config.Get(section)
	for _, step := range slices.Concat([]string{p.name}, strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/"), []string{""}) {
		if !at.Is(pyeval.Dict) {
			break
		}
		layers, at = append(layers, at), at.Get(step)
	}
	return layers
}

func (p *project) addFile(kind, file string, layers settings) {
	extension := path.Ext(file)
	if (extension == ".csv") != (kind == seed) || extension != ".csv" && extension != ".sql" && (extension != ".py" || kind != model) {
		return
	}
	blocks := []jinja.Block{{Name: strings.TrimSuffix(path.Base(file), extension), Template: p.read(file)}}
	if kind == snapshot {
		blocks = jinja.Blocks(blocks[0].Template, snapshot)
	}
	for _, block := range blocks {
		p.add(&node{kind: kind, name: block.Name, file: file, template: block.Template, settings: slices.Clip(layers)})
	}
}

func (p *project) add(n *node) {
	p.nodes = append(p.nodes, n)
	if n.kind != query {
		p.byName[n.name] = n
	}
}

func (p *project) addProperties(document *value) {
	p.exposures = append(p.exposures, items(document.Get("exposures"))...)
	for _, entry := range items(document.Get("sources")) {
		for _, table := range items(entry.Get("tables")) {
			name := entry.Get("name").Str()
			p.sources[name+"."+table.Get("name").Str()] = &node{
				properties: table, schema: cmp.Or(p.setting(entry.Get("schema")), name),
				alias: cmp.Or(p.setting(table.Get("identifier")), table.Get("name").Str()),
			}
		}
	}
	for _, entry := range slices.Concat(items(document.Get("models")), items(document.Get("seeds")), items(document.Get("snapshots"))) {
		name := entry.Get("name").Str()
		if relation := entry.Get("relation").Str(); relation != "" && p.byName[name] == nil { // a snapshot that has no file
			p.add(&node{kind: snapshot, name: name, template: "SELECT * FROM {{ " + relation + " }}", settings: p.folderSettings("snapshots", name)})
		}
		p.describe(p.byName[name], entry)
		p.addVersions(name, entry)
	}
}

func (p *project) describe(n *node, entry *value) {
	if n != nil {
		n.properties, n.settings = entry, append(n.settings, entry.Get("config"))
	}
}

// addVersions makes ref('name', v=2) find that version's file, and ref('name') the latest.
func (p *project) addVersions(name string, entry *value) {
	plain, latest := p.byName[name], scalar(entry.Get("latest_version"))
	for _, version := range items(entry.Get("versions")) {
		v := scalar(version.Get("v"))
		n := cmp.Or(p.byName[cmp.Or(version.Get("defined_in").Str(), name+"_v"+v)], plain)
		if n == nil {
			continue
		}
		p.describe(n, entry)
		n.name, n.version, n.settings = name, v, append(n.settings, version.Get("config"))
		p.byName[name+"@"+v] = n
		if latest == "" || latest == v {
			p.byName[name] = n
		}
	}
}
