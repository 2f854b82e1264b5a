package datefilter

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/recent"
)

// PartitionColumn is a partition column as it is declared. Type is "" if it is not known.
type PartitionColumn struct {
	Name, Type string
	// SpanDays is as in catalog.Column.
	SpanDays int
}

// Layout says how a table's partition columns spell a partition's time.
type Layout struct {
	columns []timeColumn
	// key is the same for two layouts that judge alike.
	key string
	// spanDays is that of its columns, if a partition is coarser than they are.
	spanDays int
	// Conflict is true if jobs write the partitions in more than one pattern.
	Conflict bool
}

type timeColumn struct {
	name, pattern string
	numeric       bool
}

// The patterns of columns that hold no text.
const asDate, asTimestamp, asEpoch = "DATE", "TIMESTAMP", "EPOCH"

func newLayout(columns ...timeColumn) *Layout {
	l := &Layout{columns: columns}
	for _, c := range columns {
		l.key += c.name + "\x00" + c.pattern + "\x00"
		if c.numeric {
			l.key += "#"
		}
	}
	return l
}

// String spells the layout, as in dt=yyyy-MM-dd/hour=HH.
func (l *Layout) String() string {
	parts := make([]string, len(l.columns))
	for i, c := range l.columns {
		parts[i] = c.name + "=" + c.pattern
	}
	return strings.Join(parts, "/")
}

func (l *Layout) column(name string) *timeColumn {
	if i := slices.IndexFunc(l.columns, func(c timeColumn) bool { return c.name == name }); i >= 0 {
		return &l.columns[i]
	}
	return nil
}

func (l *Layout) value(column string, partition value) value {
	c := l.column(column)
	t, _ := partition.time()
	switch {
	case c == nil:
		return value{}
	case c.pattern == asDate:
		return dateOf(t)
	case c.pattern == asTimestamp:
		return partition
	case c.pattern == asEpoch:
		return numberOf(partition.n)
	case c.numeric:
		return cast(format(t, c.pattern), "bigint")
	}
	return format(t, c.pattern)
}

// instants lists the seconds of a day at which a test must be tried.
func (l *Layout) instants(test *Term) []int {
	list := []int{0}
	finer := func(t *Term) bool {
		c := l.column(t.Text)
		return t.Op == Column && c != nil && (strings.Contains(c.pattern, "H") || c.pattern == asTimestamp)
	}
	if test.Find(finer) != nil {
		for hour := 1; hour < 24; hour++ {
			list = append(list, hour*3_600)
		}
		list = append(list, secondsPerDay-1)
	}
	return list
}

// partitionOn names the partition of a day, as in year=2020/month=3.
func (l *Layout) partitionOn(day int) string {
	var parts []string
	for _, c := range l.columns {
		if at := timestampOf(moment(day, 0)); c.pattern == asTimestamp || c.pattern == asEpoch {
			parts = append(parts, c.name+"="+format(moment(day, 0), "yyyy-MM-dd").s)
		} else if !c.isHour() {
			written, _ := l.value(c.name, at).text()
			if hour := strings.Index(c.pattern, "HH"); hour >= 0 {
				written = written[:hour] + "*"
			}
			parts = append(parts, c.name+"="+written)
		}
	}
	return strings.Join(parts, "/")
}

func (c *timeColumn) isHour() bool { return c.pattern == "H" || c.pattern == "HH" }

// namesDay reports whether the column alone tells a partition's day.
func (c *timeColumn) namesDay() bool {
	return c.pattern == asDate || c.pattern == asTimestamp || c.pattern == asEpoch || strings.HasPrefix(c.pattern, "yy") && strings.Contains(c.pattern, "d")
}

// isWhole reports whether a column is the finest one, and orders the partitions by itself.
func (l *Layout) isWhole(name string) bool {
	c := l.column(name)
	return c != nil && (c.namesDay() || len(l.columns) == 1)
}

var (
	dayPatterns   = []string{"yyyy-MM-dd", "yyyyMMdd", "yyyy/MM/dd", "yyyy_MM_dd", "yyMMdd"}
	monthPatterns = []string{"yyyy-MM", "yyyyMM", "yyyy/MM"}
	hourPatterns  = []string{"yyyyMMddHH", "yyyy-MM-dd-HH", "yyyy-MM-dd HH", "yyyy-MM-dd'T'HH", "yyyy-MM-dd_HH", "yyyy-MM-dd HH:mm:ss", "yyyyMMddHHmm", asEpoch}
	wholePatterns = slices.Concat(dayPatterns, monthPatterns, hourPatterns, []string{"yyyy"})

	yearName  = regexp.MustCompile(`^(.*_)?(year|yr|yyyy|y)$`)
	monthName = regexp.MustCompile(`^(.*_)?(month|mon|mth|mo|mm|m|ym|yyyymm|yearmonth)(_id|_key)?$`)
	hourName  = regexp.MustCompile(`^(.*_)?(hour|hr|hh|h)$`)
	dayName   = regexp.MustCompile(`^(.*_)?(dt|ds|pt|d|dd|ymd|yyyymmdd|snapshot|.*date|.*day|time|ts)(_.*)?$`)
)

// SpeaksOfTime reports whether a column's name is one that a time partition may have.
func SpeaksOfTime(name string) bool { return timeNames.Get(strings.Clone(name)) } // the key must not keep its whole file

// timeNames are kept, since each column of a table without DDL is asked about at each of its scans.
var timeNames = recent.Cache[bool]{Limit: 1 << 18, Load: func(name string) (bool, int) {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }
	isNamed := slices.ContainsFunc([]*regexp.Regexp{dayName, monthName, yearName, hourName}, matches)
	return isNamed || strings.Contains(name, "partition") || name == "_table_suffix", len(name)
}}

// candidates lists the patterns that a column may have, the likeliest first,
// and reports whether its name or type alone says that it holds a time.
func candidates(c PartitionColumn, besideYear bool) (patterns []string, evident bool) {
	either := func(part, whole []string) []string {
		if besideYear {
			return slices.Concat(part, whole)
		}
		return whole
	}
	switch {
	case c.Type == "date":
		return []string{asDate}, true
	case c.Type == "datetime" || strings.HasPrefix(c.Type, "timestamp"):
		return []string{asTimestamp}, true
	case yearName.MatchString(c.Name):
		return []string{"yyyy"}, true
	case monthName.MatchString(c.Name):
		return either([]string{"MM", "M"}, slices.Concat(monthPatterns, dayPatterns)), true
	case hourName.MatchString(c.Name):
		return slices.Concat([]string{"HH", "H"}, hourPatterns), true
	case besideYear && (strings.HasSuffix(c.Name, "day") || c.Name == "d" || c.Name == "dd"):
		return slices.Concat([]string{"dd", "d"}, wholePatterns), true
	}
	return wholePatterns, dayName.MatchString(c.Name)
}
