package gate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file finds the tasks, pipes, events and pg_cron jobs that a change switches off, while their definitions stay.

var (
	stopsJob = regexp.MustCompile(`(?is)^(?:drop\s+(?:task|pipe|event)\s+(?:if\s+exists\s+)?([^\s;]+)` +
		`|alter\s+(?:task|pipe|event)\s+(?:if\s+exists\s+)?(\S+)\s+(?:suspend\b|disable\b|set\s+pipe_execution_paused\s*=\s*true)` +
		`|select\s+cron\.unschedule\s*\(\s*'([^']+)')`)
	resumesJob = regexp.MustCompile(`(?is)^alter\s+(?:task|pipe|event)\s+(?:if\s+exists\s+)?(\S+)\s+(?:resume\b|enable\b|set\s+pipe_execution_paused\s*=\s*false)`)
	jobQuotes  = strings.NewReplacer("`", "", `"`, "")
)

// jobSwitch is a statement that stops a job, or else defines or resumes it.
type jobSwitch struct {
	job   string
	stops bool
	at    Place
}

// jobIn gives the name that one of those patterns finds in a statement, or "".
func jobIn(pattern *regexp.Regexp, statement string) string {
	match := pattern.FindStringSubmatch(statement)
	if match == nil {
		return ""
	}
	return strings.ToLower(jobQuotes.Replace(strings.Join(match[1:], "")))
}

// isSameJob takes a name without a database for that of any.
func isSameJob(a, b string) bool {
	x, y := catalog.ParseName(a), catalog.ParseName(b)
	return x.Table == y.Table && (x.Database == y.Database || x.Database == "" || y.Database == "")
}

// jobSwitches lists the last statement of a file on each job.
func (s *side) jobSwitches(file string) (list []jobSwitch) {
	words := s.words.Get(file)
	if !words["task"] && !words["pipe"] && !words["event"] && !words["cron"] {
		return nil
	}
	script := s.scripts.Get(file)
	for _, statement := range script.Statements {
		text := script.File.Slice(statement.Span)
		now := jobSwitch{job: jobIn(stopsJob, text), stops: true, at: Place{File: file, Line: script.File.Line(statement.Start)}}
		if now.job == "" {
			now.job, now.stops = jobIn(resumesJob, text), false
		}
		if now.job == "" {
			now.job = statement.Syntax.Head().Job
		}
		if now.job != "" && !statement.Rollback {
			list = slices.DeleteFunc(list, func(earlier jobSwitch) bool { return isSameJob(earlier.job, now.job) })
			list = append(list, now)
		}
	}
	return list
}

// findStoppedJobs lists the new statements that stop a job. It leaves out a job that the change also defines or resumes, which may happen later.
func (c *comparison) findStoppedJobs() []jobSwitch {
	mayStop := func(file string) bool {
		text := strings.ToLower(c.head.text(file))
		return strings.Contains(text, "drop") || strings.Contains(text, "alter") || strings.Contains(text, "unschedule")
	}
	var stops, starts []jobSwitch
	for _, file := range c.files {
		if mayStop(file) {
			stops = append(stops, c.newSwitches(file, true)...)
		}
	}
	if stops == nil {
		return nil
	}
	for _, file := range c.files {
		starts = append(starts, c.newSwitches(file, false)...)
	}
	return slices.DeleteFunc(stops, func(stop jobSwitch) bool {
		return slices.ContainsFunc(starts, func(start jobSwitch) bool { return isSameJob(start.job, stop.job) })
	})
}

func (c *comparison) newSwitches(file string, stops bool) []jobSwitch {
	return slices.DeleteFunc(c.head.jobSwitches(file), func(now jobSwitch) bool {
		isSame := func(was jobSwitch) bool { return was.job == now.job && was.stops == stops }
		return now.stops != stops || slices.ContainsFunc(c.base.jobSwitches(c.baseName(file)), isSame)
	})
}

// stopOf finds the new statement that stops the job of which a write of the head is a part.
func (c *comparison) stopOf(w graph.Write) (jobSwitch, bool) {
	if len(c.stoppedJobs()) == 0 {
		return jobSwitch{}, false
	}
	statements := c.head.scripts.Get(w.File).Statements
	own := slices.IndexFunc(statements, func(s *rel.Statement) bool { return s.Syntax.Head().Job != "" && s.Start <= w.Start && w.Start < s.End })
	for _, stop := range c.stoppedJobs() {
		if own >= 0 && isSameJob(stop.job, statements[own].Syntax.Head().Job) {
			return stop, true
		}
	}
	return jobSwitch{}, false
}

// stoppedWriters finds the readers of the tables that only such jobs filled.
func (c *comparison) stoppedWriters() (list []fault) {
	if len(c.stoppedJobs()) == 0 {
		return nil
	}
	seen := map[string]bool{"": true}
	for _, file := range slices.Sorted(maps.Keys(c.head.checksums)) {
		isNamed := func(stop jobSwitch) bool { return hasWord(c.head.text(file), bareName(stop.job)) }
		if !slices.ContainsFunc(c.stoppedJobs(), isNamed) {
			continue
		}
		writes := c.head.graph.Facts(file).Writes
		for i := range writes {
			w := graph.Write{File: file, Write: &writes[i]}
			stop, stopped := c.stopOf(w)
			if !stopped || seen[w.Target] || !fills(w.Write) {
				continue
			}
			seen[w.Target] = true
			if !c.isDropped(w.Target) && !slices.ContainsFunc(c.head.fillers(w.Target), c.renews) {
				list = append(list, c.staleReader(w.Target, stop.at, stop.job+" is stopped, and no other job fills "+w.Target)...)
			}
		}
	}
	return list
}

// isInProcedure reports whether a write stands in the definition of a procedure. Each call of that has a write of its own.
func (s *side) isInProcedure(w graph.Write) bool {
	if !s.words.Get(w.File)["procedure"] {
		return false
	}
	holdsWrite := func(part ast.Statement) bool { return part.Head().Start <= w.Start && w.Start < part.Head().End }
	return slices.ContainsFunc(s.scripts.Get(w.File).Statements, func(statement *rel.Statement) bool {
		routine, ok := statement.Syntax.(*ast.CreateRoutine)
		return ok && routine.Kind == ast.Procedure && (holdsWrite(routine) || slices.ContainsFunc(routine.Body, holdsWrite))
	})
}
