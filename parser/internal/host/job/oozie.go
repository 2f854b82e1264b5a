package job

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// xml reads Oozie's workflows, coordinators and bundles, and takes any other document for settings.
func (r *reader) xml(file text.Text) {
	root := parseXML(file)
	isOozie := strings.Contains(file.S, "uri:oozie:") || strings.Contains(file.S, "<workflow-app") || strings.Contains(file.S, "<coordinator-app") || strings.Contains(file.S, "<bundle-app")
	if isOozie {
		r.readJobProperties()
	}
	var list []setting
	var walk func(e *element)
	walk = func(e *element) {
		if isOozie && r.action(e) {
			return
		}
		if name := e.first("name"); e.name == "property" && name.S != "" {
			list = append(list, setting{key: name.S, value: e.first("value")})
			return
		}
		list = append(list, e.attributes...)
		if e.text.S != "" {
			list = append(list, setting{key: e.name, value: e.text})
		}
		for _, child := range e.children {
			walk(child)
		}
	}
	walk(root)
	r.settings(list)
}

// readJobProperties reads the properties that a job is submitted with: those named like its file, and job.properties.
func (r *reader) readJobProperties() {
	own := strings.TrimSuffix(path.Base(r.found.File()), path.Ext(r.found.File()))
	for _, name := range []string{own, "job"} {
		if included := r.found.OpenExactly(r.found.File(), name+".properties"); included.Name != "" {
			r.addProperties(propertySettings(text.Whole(included.Text)))
		}
	}
}

// addProperties takes properties for examples, since any of them may be replaced when the job is submitted.
func (r *reader) addProperties(list []setting) {
	properties := map[string]string{}
	for _, s := range list {
		if !secret.IsName(s.key) {
			properties[s.key] = s.value.S
		}
	}
	for _, s := range list {
		if _, given := r.values[s.key]; given || secret.IsName(s.key) {
			continue
		}
		// A path is found by its end, so its start may stay unknown.
		value := r.withProperties(s.value.S, properties)
		if !strings.Contains(value, "${") || strings.Contains(value, "/") {
			r.values[s.key] = r.found.Env.Example(s.key, value)
		}
	}
}

var propertyReference = dialect.NewPattern(`\$\{[\w.]+\}`)

// withProperties fills in the properties that a value is built from.
func (r *reader) withProperties(value string, properties map[string]string) string {
	const deepest = 8
	for range deepest {
		value = propertyReference().ReplaceAllStringFunc(value, func(reference string) string {
			filled := cmp.Or(properties[strings.Trim(reference, "${}")], reference)
			r.found.Env.Spend(len(filled))
			return filled
		})
	}
	return value
}

// action reads an element that runs something, and reports whether it is one.
func (r *reader) action(e *element) bool {
	at := func(word string) text.Text { return text.At(word, e.children[0].text.Whole()) }
	if len(e.children) == 0 {
		return false
	}
	var words []text.Text
	switch e.name {
	case "hive", "hive2":
		words = r.hiveCommand(e, at)
	case "sqoop":
		words = append([]text.Text{at("sqoop")}, e.texts("arg")...)
		command := r.fill(e.first("command"))
		for word := range strings.FieldsSeq(command.S) { // Oozie splits it at spaces, whatever the quotes
			words = append(words, text.At(word, command.Whole()))
		}
	case "shell":
		words = slices.Concat([]text.Text{at("env")}, e.texts("env-var"), e.texts("exec"), e.texts("argument"))
	case "ssh":
		words = slices.Concat([]text.Text{at("env")}, e.texts("command"), e.texts("args", "arg"))
	case "spark":
		words = slices.Concat([]text.Text{at("spark-submit")}, e.texts("jar"), e.texts("arg"))
	case "workflow", "sub-workflow", "coordinator":
		r.startApplication(e)
		return true
	default:
		return false
	}
	for i, word := range words {
		words[i] = r.fill(word)
	}
	shell.Run(r.found, words, words[len(words)-1].Whole())
	return true
}

func (r *reader) hiveCommand(e *element, at func(string) text.Text) []text.Text {
	words := append([]text.Text{at("beeline")}, e.texts("argument")...)
	for _, option := range [][2]string{{"jdbc-url", "-u"}, {"param", "--hivevar"}, {"query", "-e"}, {"script", "-f"}} {
		for _, value := range e.texts(option[0]) {
			words = append(words, at(option[1]), value)
		}
	}
	return words
}

// startApplication notes that a bundle runs a coordinator, or a coordinator or a workflow runs a workflow, with its properties.
func (r *reader) startApplication(e *element) {
	values, isSubWorkflow := map[string]string{}, e.name == "sub-workflow"
	if !isSubWorkflow || slices.ContainsFunc(e.children, func(child *element) bool { return child.name == "propagate-configuration" }) {
		maps.Copy(values, r.values)
	}
	for _, child := range e.children {
		for _, property := range child.children {
			values[property.first("name").S] = r.fill(property.first("value")).S
		}
	}
	r.found.StartFound(r.findApplication(e), values)
}

// findApplication gives the file that an app-path names, or that path if the repository lacks it.
// Nearly all such files have the same name, so the folder must agree too, unless it is the caller's own.
func (r *reader) findApplication(e *element) string {
	written := r.found.Env.Guess(r.fill(e.first("app-path")).S)
	usualName := strings.TrimPrefix(e.name, "sub-") + ".xml"
	if !strings.HasSuffix(written, ".xml") {
		written = strings.TrimSuffix(written, "/") + "/" + usualName
	}
	included, ok := r.found.Open(written)
	folder, writtenFolder := path.Dir(included.Name), path.Base(path.Dir(written))
	mayBeNearest := e.name != "sub-workflow" && !r.found.Env.IsKnown(writtenFolder)
	if ok && (path.Base(written) != usualName || path.Base(folder) == writtenFolder || folder == path.Dir(r.found.File()) || mayBeNearest) {
		return included.Name
	}
	return written
}
