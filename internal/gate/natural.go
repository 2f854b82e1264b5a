package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/gate/usage"
)

// widenedJoins finds the NATURAL JOINs whose sides have come to share another column, which then must match too.
func (c *comparison) widenedJoins() (list []fault) {
	for _, file := range c.files {
		before := map[string][]usage.NaturalJoin{} // by target, in order
		for _, join := range c.base.outline(c.baseName(file)).NaturalJoins {
			target := writeAt(c.base.graph.Facts(c.baseName(file)), join.Start).Target
			before[target] = append(before[target], join)
		}
		for _, join := range c.head.outline(file).NaturalJoins {
			w := writeAt(c.head.graph.Facts(file), join.Start)
			old := before[w.Target]
			if len(old) == 0 {
				continue
			}
			before[w.Target] = old[1:]
			gained := slices.DeleteFunc(slices.Clone(join.Keys), func(key string) bool { return slices.Contains(old[0].Keys, key) })
			if len(gained) == 0 {
				continue
			}
			victim, keys := placeOf(file, join.Place), strings.Join(gained, " and ")
			message := fmt.Sprintf("a NATURAL JOIN of %s now also matches on %s, at %s", subject(w.Target), keys, victim)
			list = append(list, fault{key: "join on " + keys + " for " + w.Target, at: c.blameShape(victim, w), victim: victim, message: message, unsure: true})
		}
	}
	return list
}
