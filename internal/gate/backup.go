package gate

import (
	"maps"
	"regexp"
	"slices"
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
	for _, links := range c.head.links {
		for _, link := range links {
			if len(link.Files) == 1 && !link.Guessed {
				delete(backups, link.Files[0]) // it is run, whatever its name
			}
		}
	}
	return backups
}
