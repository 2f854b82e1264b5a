package partitions

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// The time zone of a job's own clock is not known, so its time in another zone may be up to a day earlier.
// A filter is judged at its worst over all run dates, so the earliest such time stands for them all.

// zoneChanges has the functions that give a time in another zone, and whether they cut it to a date.
var zoneChanges = map[string]bool{"from_utc_timestamp": false, "to_utc_timestamp": false, "convert_tz": false, "convert_timezone": false, "datetime": false, "date": true}

// inZone gives the earliest value of a call that tells the run's time in another zone. It returns nil for any other call.
func inZone(e *rel.Call, args []*term) *term {
	if e.Def.Clock != 0 && len(args) == 1 && args[0].Op == datefilter.Text { // as in CURRENT_DATE('Asia/Tokyo')
		return dayEarlier(runMoment, e.Def.Clock == function.Today)
	}
	toDate, changes := zoneChanges[e.Name]
	times := slices.DeleteFunc(slices.Clone(args), func(t *term) bool { return t.Op == datefilter.Text })
	if !changes || len(args) < 2 || len(times) != 1 {
		return nil
	}
	if !times[0].Has(datefilter.Run) || times[0].Has(datefilter.Slot) || times[0].Has(datefilter.Unknown) {
		return nil
	}
	return dayEarlier(times[0], toDate)
}

func dayEarlier(time *term, toDate bool) *term {
	day := datefilter.Leaf(datefilter.Interval, "day").With(datefilter.Leaf(datefilter.Number, "1"))
	earlier := datefilter.Apply("-", datefilter.Apply("to_timestamp", time), day)
	if toDate {
		return datefilter.Apply("to_date", earlier)
	}
	return earlier
}
