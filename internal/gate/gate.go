// Package gate judges a change: it builds the graph at the merge base and at
// the head, and reports what the head breaks or leaks that the base did not.
package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate/gittree"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// Options say what to compare.
type Options struct {
	// Scan has the project's folder, and any trusted configuration. Its graph is only read, to save work.
	Scan scan.Options
	// Base and Head are git refs. An empty Head is the work tree.
	Base, Head string
	// Staged makes the index the head.
	Staged bool
}

// Report is the verdict on a change.
type Report struct {
	Passed   bool      `json:"passed"`
	Findings []Finding `json:"findings"`
	// Waived are the findings that a comment allows.
	Waived  []Finding `json:"waived"`
	Changes []Change  `json:"changes"`
	// Notes say what the change adds that the rules cannot see into.
	Notes []string `json:"notes"`
	// MergeBase is the commit that the head was compared with.
	MergeBase string `json:"merge_base"`
	// Prefix leads from the top of the repository to the project root, which file names start from.
	Prefix string `json:"-"`
	// LineLengths counts the characters on the line of each finding.
	LineLengths map[Place]int `json:"-"`
}

// Finding is one new fault. It sits on the changed line that caused it.
type Finding struct {
	Rule     string          `json:"rule"`
	Severity source.Severity `json:"severity"`
	Place
	Message     string `json:"message"`
	Fingerprint string `json:"fingerprint"`
	// Victim is where the harm is done, if that is elsewhere.
	Victim *Place `json:"victim,omitempty"`
	// Owners are those of the Victim.
	Owners []string `json:"owners,omitempty"`
	// Path is the way by which a tag leaks.
	Path []Hop `json:"path,omitempty"`
	// Waiver is the reason that a comment gives for allowing it.
	Waiver string `json:"waiver,omitempty"`
}

// Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// within is one more than an offset inside the statement that is meant, or 0. Statements may share a line.
	within int32
}

// WholeLine gives the place without regard to which statement of the line is meant.
func (p Place) WholeLine() Place { return Place{File: p.File, Line: p.Line} }

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Hop is a name, with the place where it is declared or filled.
type Hop struct {
	Name string `json:"name"`
	Place
}

// Run compares the merge base with the head. It changes nothing but a temporary folder.
func Run(ctx context.Context, opts Options) (r *Report, err error) {
	repository, err := gittree.Open(ctx, opts.Scan.Dir)
	if err != nil {
		return nil, err
	}
	r = &Report{Prefix: repository.Prefix, LineLengths: map[Place]int{}}
	r.MergeBase, err = repository.MergeBase(opts.Base, cmp.Or(opts.Head, "HEAD"))
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "bloodline-gate")
	if err != nil {
		return nil, err
	}
	// The process may be ended before this function returns.
	defer context.AfterFunc(ctx, func() { _ = os.RemoveAll(scratch) })()
	c := newComparison(opts.Scan.ConfigPath != "")
	defer func() { err = errors.Join(err, c.base.close(), c.head.close(), os.RemoveAll(scratch)) }()
	if err := c.build(ctx, repository, r.MergeBase, opts, scratch); err != nil {
		return nil, err
	}
	if err := checkRuleNames(c.head.config); err != nil {
		return nil, err
	}
	c.findChangedFiles()
	if err := c.checkTrees(); err != nil {
		return nil, err
	}
	c.outlineFiles(c.files)
	c.findDeclarers()
	c.findChanges()
	if err := c.spreadTags(); err != nil {
		return nil, err
	}
	c.judge(r)
	return r, ctx.Err()
}

func (c *comparison) judge(r *Report) {
	waivers, backups := c.waivers(), c.findBackups()
	for _, rule := range Rules {
		severity := c.severity(rule)
		if severity == "" {
			continue
		}
		counts := map[string]int{}
		for _, f := range slices.CompactFunc(c.amongJobs(rule.find(c)), sameFinding) {
			if severity == source.Error && !f.warnsOnly {
				c.soften(&f, backups)
			}
			counts[f.key]++
			sum := sha256.Sum256(fmt.Append(nil, rule.Name, "\x00", f.key, "\x00", counts[f.key]))
			finding := Finding{Rule: rule.Name, Severity: severity, Place: f.at, Message: f.message, Path: f.path, Fingerprint: hex.EncodeToString(sum[:16])}
			r.LineLengths[f.at.WholeLine()] = utf8.RuneCountInString(c.head.texts.Get(f.at.File).LineText(f.at.Line))
			if f.warnsOnly {
				finding.Severity = source.Warning
			}
			finding.Message = withoutPlace(f.message, f.at)
			if f.victim.File != "" && f.victim.WholeLine() != f.at.WholeLine() {
				finding.Victim, finding.Owners = &f.victim, c.head.ownersAt(f.victim)
			}
			finding.Waiver = waivers.reason(rule.Name, f)
			if finding.Waiver != "" && rule.waivable() {
				r.Waived = append(r.Waived, finding)
			} else {
				finding.Waiver, r.Findings = "", append(r.Findings, finding)
			}
		}
	}
	for _, list := range [][]Finding{r.Findings, r.Waived} {
		slices.SortStableFunc(list, func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
	}
	r.Passed = !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == source.Error })
	r.Findings, r.Waived, r.Changes, r.Notes = report.List(r.Findings), report.List(r.Waived), report.List(c.changes), report.List(c.notes())
}

// soften makes a warning of an error whose victim may be no job, or may use another table of the same name.
func (c *comparison) soften(f *fault, backups map[string]string) {
	if reason := c.whyNoJob(*f, backups); reason != "" {
		f.warnOnly(reason)
		return
	}
	reason := c.head.acrossWarehouses(f.at, f.victim)
	if reason != "" && f.path == nil && !slices.ContainsFunc(c.lostFiles(), func(lost fault) bool { return lost.key == f.key }) {
		f.warnOnly(reason)
	}
}

// severity is "" for a rule that is off. A change cannot turn down the rule that reports its turning rules down.
func (c *comparison) severity(rule Rule) source.Severity {
	level := rule.level(c.head.config)
	if rule.Name == ruleLoosened && strictness[rule.level(c.base.config)] > strictness[level] {
		level = rule.level(c.base.config)
	}
	if level == "off" {
		return ""
	}
	return source.Severity(level)
}

func checkRuleNames(c *config.Config) error {
	for _, name := range slices.Sorted(maps.Keys(c.Gate.Rules)) {
		if !slices.Contains(ruleNames(), name) {
			at := c.Locate(source.Diagnostic{}, "rules", name)
			return fmt.Errorf("%s:%d: the gate has no rule %q; its rules are %s", at.File, at.Line, name, strings.Join(ruleNames(), ", "))
		}
	}
	return nil
}

// sameFinding is true for the faults of one statement that a loop in a script has repeated.
func sameFinding(a, b fault) bool {
	return a.message == b.message && a.at == b.at && a.victim == b.victim
}

// withoutPlace takes a finding's own place out of its message, where it need not be said again.
func withoutPlace(message string, at Place) string {
	before, after, found := strings.Cut(message, " at "+at.String())
	if !found || after != "" && unicode.IsDigit(rune(after[0])) {
		return message
	}
	return strings.TrimSuffix(before, ",") + after
}
