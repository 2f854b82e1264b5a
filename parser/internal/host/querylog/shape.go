package querylog

import (
	"slices"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// shape is the runs of one query with different dates and ids.
//
// A dashboard fills in its dates before the engine sees them. So a date counts from the day of its run,
// as far back as it ever was. An old one that is the same on several days is fixed. If a log has no
// times, a date that differs between runs is not known.
type shape struct {
	shapeKey
	// sql is the run that reaches furthest back.
	sql   text.Text
	slots []slot
	// firstDay is that of the first run. severalDays is true if there were others, and untimed if some run has no time.
	firstDay             time.Time
	severalDays, untimed bool
	// firstUses has the day on which each of the first dates was first used. fixed holds a run of each that was used on another day too.
	firstUses map[time.Time]time.Time
	fixed     []text.Text
}

// slot is one of the dates.
type slot struct {
	first  time.Time
	varies bool
	// days and months are the most that it lay before its run.
	days, months int
}

// mostRemembered caps the dates of one shape that are watched for being fixed.
const mostRemembered = 400

func (s *shape) add(dates []date, ran time.Time, sql func() text.Text) {
	isFirst, furthest := s.sql.S == "", false
	if isFirst {
		s.firstDay, s.slots = ran, make([]slot, len(dates))
	}
	s.severalDays, s.untimed = s.severalDays || !ran.Equal(s.firstDay), s.untimed || ran.IsZero()
	for i, d := range dates {
		days := int((ran.Unix() - d.day.Unix()) / (24 * 60 * 60))
		months := 12*(ran.Year()-d.day.Year()) + int(ran.Month()-d.day.Month())
		if isFirst {
			s.slots[i] = slot{first: d.day, days: days, months: months}
		}
		at := &s.slots[i]
		furthest = furthest || days > at.days
		at.varies, at.days, at.months = at.varies || !d.day.Equal(at.first), max(at.days, days), max(at.months, months)
	}
	if isFirst || furthest {
		s.sql = sql()
	}
	if len(dates) > 0 && !ran.IsZero() {
		s.watch(slices.MinFunc(dates, func(a, b date) int { return a.day.Compare(b.day) }).day, ran, sql)
	}
}

// watch keeps a run whose oldest date an earlier day has used too, since one reader of a shape may roll while another stays.
func (s *shape) watch(oldest, ran time.Time, sql func() text.Text) {
	first, seen := s.firstUses[oldest]
	switch {
	case !seen && len(s.firstUses) < mostRemembered:
		if s.firstUses == nil {
			s.firstUses = map[time.Time]time.Time{}
		}
		s.firstUses[oldest] = ran
	case !first.IsZero() && ran.Sub(first).Abs() > fixedAfter*24*time.Hour:
		s.fixed, s.firstUses[oldest] = append(s.fixed, sql()), time.Time{}
	}
}

// fixedAfter is more days than the first of a month, or of the month before, stays in use.
const fixedAfter = 62

// queries gives the texts that stand for all the runs.
func (s *shape) queries(env *vars.Env) []text.Text {
	_, dates := outlineOf(s.sql.S)
	if len(dates) != len(s.slots) { // undoing its escapes has shown more
		s.slots = slices.Repeat([]slot{{varies: true}}, len(dates))
		s.untimed = true
	}
	var b text.Builder
	done := 0
	for i, d := range dates {
		if value := s.valueOf(s.slots[i], d, env); value != "" {
			b.Copy(&s.sql, done, d.start)
			b.Put(value, s.sql.Span(int32(d.start), int32(d.end)))
			done = d.end
		}
	}
	if done == 0 {
		return []text.Text{s.sql}
	}
	if s.severalDays && !s.untimed && !slices.ContainsFunc(s.slots, func(at slot) bool { return at.varies }) { // it is too early to tell
		s.fixed = append(s.fixed, s.sql)
	}
	b.Copy(&s.sql, done, len(s.sql.S))
	return append([]text.Text{b.Text()}, s.fixed...)
}

// valueOf gives what stands in for a date, or "" if it is fixed.
func (s *shape) valueOf(at slot, d date, env *vars.Env) string {
	const name = "date_in_the_log"
	switch {
	case !at.varies && (s.untimed || s.severalDays && at.days > fixedAfter):
		return ""
	case s.untimed:
		return env.Unknown(name)
	case len(d.pattern) < len("yyyyMMdd"):
		return env.Date(name, ast.RunDate{Pattern: d.pattern, OffsetMonths: -at.months})
	}
	return env.Date(name, ast.RunDate{Pattern: d.pattern, OffsetDays: -at.days})
}
