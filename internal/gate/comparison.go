package gate

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// comparison is the two sides, with what is known to differ. Run fills it in the order of its fields.
type comparison struct {
	base, head *side
	// trusted is true if one configuration from outside holds for both sides.
	trusted bool

	// touched has the files that git takes for changed, scanned or not. It is only a hint.
	touched map[string]bool
	// files are those whose content or facts differ, and moved are the head's that differ only in their names. Each is sorted.
	files, moved []string
	// renamed maps a file that is new to one that is gone, and renamedTo is the reverse.
	renamed, renamedTo map[string]string
	edits              graph.Cache[*edit]
	// remarks are notes that no rule makes.
	remarks []string

	// declarers lists, by table, those of files that define, alter or drop it in the head.
	declarers map[string][]string

	// pairs match the writes in those files, and tables are what they declare or write, on either side.
	pairs   []pair
	tables  []string
	changes []Change
	// reached holds the tables and whole columns that the changes affect. It is nil if they are too many to list.
	reached map[graph.Node]bool

	// renamedNames are the tables and columns that seem to have a new name.
	renamedNames []rename
	// newNames has the same by the old name, once renamedNode has been called.
	newNames map[graph.Node]graph.Node
	// editedUDFs is left empty if no tag is barred anywhere.
	editedUDFs []editedUDF
	// redeclared holds the tags that are declared or spread otherwise than at the base.
	redeclared map[string]bool
	// taggedEverywhere is true if the tags were spread through the whole graph, and not only to the changes.
	taggedEverywhere bool

	// judged remembers the answer of windows, and dates the filters that it has evaluated.
	judged []readers
	dates  *datefilter.Judge
	// These run, once each, the checks that serve two rules.
	drops, lostWriters, lostFiles, shapes, shifts, purges, calls, reinterpretations func() []fault

	// These are worked out on first use, by the methods that newComparison gives them.
	callers, namesakes                          func() map[string][]string
	headFiles, settingsFiles, programMigrations func() []string
	removedWords                                func() map[string][]Place
	runFiles                                    func() map[string]bool
	parameterisedWrites                         func() []*write
	keepsDDLElsewhere                           func() bool
	droppedChildren                             func() map[string][]purge
	stoppedJobs                                 func() []jobSwitch
	sensors                                     func() map[string][]definedTask
	// misfits remembers the answers of misfitOf, by its tables.
	misfits graph.Cache[string]
	// suggestions counts the names for which a similar one was sought.
	suggestions int
}

func newComparison(trusted bool) *comparison {
	c := &comparison{base: &side{}, head: &side{}, dates: datefilter.NewJudge(), trusted: trusted}
	c.edits.Limit, c.edits.Load = math.MaxInt, c.diff
	c.misfits.Limit, c.misfits.Load = math.MaxInt, func(tables string) (string, int) { return c.misfitOf(strings.Fields(tables)), 0 }

	c.drops = sync.OnceValue(c.droppedTables)
	c.lostWriters = sync.OnceValue(c.findLostWriters)
	c.lostFiles = sync.OnceValue(c.findLostFiles)
	c.shapes = sync.OnceValue(c.findChangedShapes)
	c.shifts = sync.OnceValue(c.findShifts)
	c.purges = sync.OnceValue(c.findPurges)
	c.calls = sync.OnceValue(c.findBrokenCalls)
	c.reinterpretations = sync.OnceValue(c.findReinterpreted)

	c.callers = sync.OnceValue(c.head.findCallers)
	c.namesakes = sync.OnceValue(c.findNamesakes)
	c.headFiles = sync.OnceValue(c.head.listFiles)
	c.settingsFiles = sync.OnceValue(c.findSettingsFiles)
	c.programMigrations = sync.OnceValue(c.findProgramMigrations)
	c.removedWords = sync.OnceValue(c.findRemovedWords)
	c.runFiles = sync.OnceValue(c.head.findRunFiles)
	c.parameterisedWrites = sync.OnceValue(c.findParameterisedWrites)
	c.keepsDDLElsewhere = sync.OnceValue(c.findDDLElsewhere)
	c.droppedChildren = sync.OnceValue(c.findDroppedChildren)
	c.stoppedJobs = sync.OnceValue(c.findStoppedJobs)
	c.sensors = sync.OnceValue(c.findSensors)
	return c
}

// fault is what a rule finds.
type fault struct {
	// key says what it is, without file names or lines.
	key     string
	at      Place
	victim  Place
	message string
	path    []Hop
	// unsure is true if the harm is only likely. A check that finds both kinds serves two rules; see sure and unsure.
	unsure bool
	// warnsOnly is true if it is no error, whatever its rule: its statement fails the gate already, or its file is read only in part.
	warnsOnly bool
	// origins are the declared names that a leak starts from, and widened is true if one leaked before, but less of it.
	origins []string
	widened bool
	// hit is the end of a leak's way, and guess is set if its last hop is one.
	hit   *tagging.Hit
	guess guess
}

// warnOnly keeps a fault under its rule, but as a warning, and says why.
func (f *fault) warnOnly(reason string) { f.warnsOnly, f.message = true, f.message+"; "+reason }

// doubt makes a fault unsure, unless the reason is "".
func (f *fault) doubt(reason string) {
	if reason != "" && !f.unsure {
		f.unsure, f.message = true, f.message+"; "+reason
	}
}

func (c *comparison) isChanged(file string) bool {
	_, changed := slices.BinarySearch(c.files, file)
	return changed
}

// baseName gives the name that a file of the head had at the base.
func (c *comparison) baseName(file string) string { return cmp.Or(c.renamed[file], file) }
