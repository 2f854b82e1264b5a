package datefilter

import (
	"testing"
	"time"
)

func TestWeeksStartOnTheDialectsDay(t *testing.T) {
	for start := time.Sunday; start <= time.Saturday; start++ {
		week := WithWeekStart(Apply("date_trunc", Leaf(Text, "WEEK"), Leaf(Run, "")), start)
		for day := range 7 {
			run := moment(leapCycle.firstRun+day, 0)
			got, _ := evaluate(week, nil, timestampOf(run), value{}).time()
			if age := run.Sub(got); got.Weekday() != start || age < 0 || age >= 7*24*time.Hour {
				t.Errorf("the week of %v from %v starts on %v", run, start, got)
			}
		}
	}
}
