package dbt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

// project is what the files of a dbt project and of its packages say.
type project struct {
	found *host.Found
	user  Settings
	holes macro.Holes
	// packages has the root first.
	packages []*pkg
	root     *pkg
	target
	nodes, sources []*node
	// ignored are the files of SQL that dbt passes over.
	ignored []string
	// byName has the nodes that ref() finds under each name, and bySource the tables under "source.table".
	byName, bySource map[string][]*node
	// exposures and groups are their entries in YAML, and docs the blocks that doc() finds.
	exposures []value
	groups    map[string]value
	docs      map[string]*macro.Template
	manifest  manifest
	// lacksPackages is true if a package that is not at hand may have models or sources.
	lacksPackages bool
	// namesDatabases is true if the project has tables in several databases, so that those in the target's need its name too.
	namesDatabases bool
	// configurers are as findConfigurers gives them.
	configurers []string
	// columns holds the catalog's answers, and graph the variable of that name.
	columns map[string]*macro.List
	graph   value
}

// pkg is the root project or a package. folder leads to it from the root's.
type pkg struct {
	name, folder string
	config, vars value
	macros       map[string]*macro.Macro
	// ignored has the rules of its .dbtignore, and documents its files of YAML properties.
	ignored   *gitignore.Matcher
	documents []string
	// overrides are the entries with which other packages amend its sources, by the source's name.
	overrides map[string]value
}

// ignores reports whether dbt passes over one of its files, as it does over those that editors leave behind.
func (k *pkg) ignores(file string) bool {
	return strings.ContainsAny(path.Base(file)[:1], ".#~") || k.ignored.MatchPath(strings.TrimPrefix(file, k.folder+"/"), false)
}

func (p *project) quoting() dialect.Quoting { return dialect.Of(p.dialect).Quoting }

// flag reports whether the root has turned on one of dbt's changes of behavior.
func (p *project) flag(name string) bool {
	return macro.IsTrue(macro.Get(p.root.config, "flags", name))
}

func (p *project) packageNamed(name string) *pkg {
	if at := slices.IndexFunc(p.packages, func(k *pkg) bool { return k.name == name }); at >= 0 {
		return p.packages[at]
	}
	return nil
}

// inRepository gives the name by which diagnostics know one of its files.
func (p *project) inRepository(file string) string { return path.Join(path.Dir(p.found.File()), file) }

func (p *project) fault(file, cause string) {
	p.found.Fault(source.Diagnostic{Severity: source.Error, Code: source.CodeUnreadable, Message: "cannot read " + file + ": " + cause})
}

func (p *project) yaml(file, content string) value {
	v, err := macro.ReadYAML(content)
	if err != nil {
		p.fault(file, err.Error())
	}
	return v
}

// yamlIfThere gives nil for a file that does not exist.
func (p *project) yamlIfThere(file string) value {
	content, found := p.found.Beside(file)
	if !found {
		return nil
	}
	return p.yaml(file, content)
}

// filesIn lists the files below a folder, by their paths from there.
func (p *project) filesIn(folder string) []string {
	list, _ := p.found.Beside(folder + "/")
	return strings.FieldsFunc(list, func(r rune) bool { return r == '\n' })
}

func (p *project) read(file string) string {
	content, found := p.found.Beside(file)
	if !found {
		p.fault(file, "it is not text, or is too large")
	}
	return content
}

func loadProject(found *host.Found, content string, user Settings) *project {
	p := &project{found: found, user: user, bySource: map[string][]*node{}, groups: map[string]value{}, docs: map[string]*macro.Template{}}
	layout := dbtproject.Parse(content)
	p.root = p.addPackage(".", p.yaml(dbtproject.FileName, content))
	p.loadPackages(layout)
	p.manifest = readRecords(found, path.Join(layout.Target, dbtproject.Manifest))
	p.loadTarget()
	for _, k := range p.packages {
		p.loadNodes(k)
	}
	p.loadProperties()
	return p
}

// loadPackages adds those that `dbt deps` has installed, and those that it would link to a folder of the repository.
func (p *project) loadPackages(layout dbtproject.Layout) {
	var folders []string
	for _, installed := range layout.Packages {
		for _, file := range p.filesIn(installed) {
			name, _, _ := strings.Cut(file, "/")
			folders = append(folders, path.Join(installed, name))
		}
	}
	wanted := p.packagesWantedIn("")
	for _, entry := range wanted {
		if local := textAt(entry, "local"); local != "" {
			folders = append(folders, path.Clean(local))
		}
	}
	for _, folder := range slices.Compact(folders) {
		config := p.yamlIfThere(path.Join(folder, dbtproject.FileName))
		if p.packageNamed(cmp.Or(textAt(config, "name"), path.Base(folder))) == nil {
			p.addPackage(folder, config)
		}
		// A package's own packages come with it. Where its local ones lie is known only from its folder.
		wanted = append(wanted, slices.DeleteFunc(p.packagesWantedIn(folder), func(entry value) bool { return textAt(entry, "local") != "" })...)
	}
	p.lacksPackages = slices.ContainsFunc(wanted, p.mayHaveNodes)
}

func (p *project) packagesWantedIn(folder string) (entries []value) {
	for _, file := range []string{"packages.yml", "dependencies.yml"} {
		entries = append(entries, listAt(p.yamlIfThere(path.Join(folder, file)), "packages")...)
	}
	return entries
}

func (p *project) addPackage(folder string, config value) *pkg {
	k := &pkg{name: cmp.Or(textAt(config, "name"), path.Base(folder)), folder: folder, config: config, macros: map[string]*macro.Macro{}}
	k.vars = macro.Or(macro.Get(p.yamlIfThere(path.Join(folder, "vars.yml")), "vars"), macro.Get(config, "vars"))
	k.ignored, k.overrides = gitignore.New(""), map[string]value{}
	rules, _ := p.found.Beside(path.Join(folder, dbtproject.Ignore))
	k.ignored.AddPatterns([]byte(rules), "")
	p.packages = append(p.packages, k)
	for _, inner := range texts(macro.Get(config, "macro-paths"), "macros") {
		inner = path.Join(folder, inner)
		for _, file := range p.filesIn(inner) {
			if file = path.Join(inner, file); path.Ext(file) == ".sql" && !k.ignores(file) {
				p.addMacros(k, file)
			} else {
				p.addDocument(k, file)
			}
		}
	}
	return k
}

func (p *project) addMacros(k *pkg, file string) {
	content := p.read(file)
	template, fault := macro.ParseBlocks(content)
	if fault != nil {
		p.fault(fault.Place(file, content), fault.Message)
		return
	}
	for _, m := range template.Macros(k.name, p.inRepository(file)) {
		k.macros[m.Name] = m
	}
}

// resource is a kind of node, with its section of dbt_project.yml, the keys that name its folders, and the default folder.
type resource struct{ kind, section, key, formerKey, folder string }

var resources = []resource{
	{kind: model, section: "models", key: "model-paths", formerKey: "source-paths", folder: "models"},
	{kind: snapshot, section: "snapshots", key: "snapshot-paths", folder: "snapshots"},
	{kind: seed, section: "seeds", key: "seed-paths", formerKey: "data-paths", folder: "seeds"},
	{kind: analysis, section: "analyses", key: "analysis-paths", folder: "analyses"},
	{kind: test, section: "data_tests", key: "test-paths", folder: "tests"},
}

func (p *project) loadNodes(k *pkg) {
	for _, r := range resources {
		if k != p.root && (r.kind == analysis || r.kind == test) {
			continue
		}
		for _, folder := range texts(macro.Or(macro.Get(k.config, r.key), macro.Get(k.config, r.formerKey)), r.folder) {
			folder = path.Join(k.folder, folder)
			for _, inner := range p.filesIn(folder) {
				file := path.Join(folder, inner)
				p.addDocument(k, file)
				p.addFile(&node{kind: r.kind, pkg: k, file: file, path: inner, section: r.section})
			}
		}
	}
	for _, folder := range texts(macro.Get(k.config, "docs-paths")) {
		for _, file := range p.filesIn(path.Join(k.folder, folder)) {
			if path.Ext(file) == ".md" {
				p.addDocument(k, path.Join(k.folder, folder, file))
			}
		}
	}
}

// addDocument notes a file if it has properties or docs.
func (p *project) addDocument(k *pkg, file string) {
	switch extension := path.Ext(file); {
	case k.ignores(file):
	case extension == ".yml" || extension == ".yaml":
		k.documents = append(k.documents, file)
	case extension == ".md":
		p.addDocs(file)
	}
}

// addDocs passes over a file that is not well formed, since only comments come of it.
func (p *project) addDocs(file string) {
	content, _ := p.found.Beside(file)
	template, _ := macro.ParseBlocks(content)
	for _, block := range template.Blocks("docs") {
		p.docs[block.Name] = block
	}
}

func (p *project) addFile(n *node) {
	extension := path.Ext(n.file)
	n.name = strings.TrimSuffix(path.Base(n.file), extension)
	isSQL := extension == ".sql" && n.kind != seed
	switch {
	case n.kind == test && strings.HasPrefix(n.path, "generic/"):
		return
	case n.pkg.ignores(n.file):
		if isSQL {
			p.ignored = append(p.ignored, n.file)
		}
		return
	case isSQL && n.kind == snapshot:
		p.addSnapshots(n)
		return
	case isSQL:
		n.text = p.read(n.file)
		n.template, n.fault = macro.Parse(n.text)
	case extension == ".py" && n.kind == model:
		n.text = p.read(n.file)
	case extension == ".csv" && n.kind == seed:
		n.text, _ = p.found.Beside(n.file) // one that is too large is a table whose columns are not known
	default:
		return
	}
	p.nodes = append(p.nodes, n)
}

// addSnapshots adds a node for each block of a file.
func (p *project) addSnapshots(file *node) {
	file.text = p.read(file.file)
	whole, fault := macro.ParseBlocks(file.text)
	blocks := whole.Blocks(snapshot)
	for _, block := range blocks {
		n := *file
		n.name, n.template = block.Name, block
		p.nodes = append(p.nodes, &n)
	}
	if blocks == nil { // the file must still be handed over, or it would be read as plain SQL
		file.fault, file.disabled = fault, fault == nil
		p.nodes = append(p.nodes, file)
	}
}

// folderSettings gives the layers of one dbt_project.yml that hold for a node.
func folderSettings(config value, n *node) (layers settings) {
	at := macro.Get(config, n.section)
	if n.kind == test {
		at = macro.Or(at, macro.Get(config, "tests"))
	}
	for _, step := range n.fqn() {
		layers, at = layers.with(at), macro.Get(at, step)
	}
	return layers.with(at)
}

// given gives the value that the user has bound a variable to, or nil.
func (p *project) given(name string) value {
	part, found := p.user.Given[name]
	switch {
	case !found:
		return nil
	case part.RunDate != nil:
		return p.holes.Date(name, *part.RunDate)
	}
	return say(part.Text)
}

// Settings are the user's: the dialect, or "", and the variables.
type Settings struct {
	Dialect ast.Dialect
	Given   map[string]ast.TemplatePart
}
