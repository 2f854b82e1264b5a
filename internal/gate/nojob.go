package gate

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
)

// whyNoJob says why the file that a fault harms is no job any more. It gives "" if it may be one.
func (c *comparison) whyNoJob(f fault, backups map[string]string) string {
	file := cmp.Or(f.victim.File, f.at.File)
	switch {
	case c.runFiles()[file]: // whatever its name
		return ""
	case backups[file] != "":
		return "this seems to be only a backup of " + backups[file]
	case f.path != nil: // a leak is not excused by a name
		return ""
	case retiredFolder.MatchString(file):
		return "its folder says that " + file + " is no longer run"
	case testFile.MatchString(file) && testFramework.MatchString(c.head.text(file)):
		return file + " is a unit test, whose tables may be its own"
	}
	return ""
}

var (
	retiredFolder = regexp.MustCompile(`(?i)(?:^|/)_*(?:deprecated|obsolete|retired)/`)
	testFile      = regexp.MustCompile(`(?:^|/)(?:test_[^/]*|conftest|[^/]*_test)\.py$|(?:^|/)src/test/.*\.(?:scala|java)$`)
	testFramework = regexp.MustCompile(`(?m)^\s*(?:import|from)\s+(?:static\s+)?(?:pytest|unittest|org\.scalatest|org\.junit)\b`)
)

var backupWord = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:bak|bkp|backups?|old|orig|archive)(?:[^a-z]|$)`)

// findBackups gives, for each new file that is named like a backup and has the bytes that another had at the base, that other.
func (c *comparison) findBackups() map[string]string {
	copies := map[string][]string{} // by content
	for _, file := range c.files {
		if _, isOld := c.base.checksums[file]; !isOld && c.renamed[file] == "" && backupWord.MatchString(file) {
			hash, _ := c.head.graph.FileHash(file)
			copies[hash] = append(copies[hash], file)
		}
	}
	backups := map[string]string{}
	if len(copies) == 0 {
		return backups
	}
	for _, original := range slices.Sorted(maps.Keys(c.base.checksums)) {
		hash, _ := c.base.graph.FileHash(original)
		for _, file := range copies[hash] {
			backups[file] = original
		}
	}
	return backups
}
