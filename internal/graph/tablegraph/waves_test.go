package tablegraph

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

// Reachability is worked out here by brute force.
func TestWavesKeepEveryEdgeAndAreAsEarlyAsCanBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		const n = 9
		var tables []string
		var edges []Edge
		var reaches [n][n]bool
		for i := range n {
			tables = append(tables, strconv.Itoa(i))
		}
		for range random.IntN(14) {
			from, to := random.IntN(n), random.IntN(n)
			edges, reaches[from][to] = append(edges, Edge{From: tables[from], To: tables[to]}), true
		}
		for via := range n {
			for i := range n * n {
				reaches[i/n][i%n] = reaches[i/n][i%n] || reaches[i/n][via] && reaches[via][i%n]
			}
		}
		waves, _ := Waves(tables, edges)
		waveOf := map[string]int{}
		for i, wave := range waves {
			for _, table := range wave {
				waveOf[table] = i + 1
			}
		}
		for to := range n {
			want := 1
			for from := range n {
				if reaches[from][to] && !reaches[to][from] {
					want = max(want, waveOf[tables[from]]+1)
				}
			}
			if waveOf[tables[to]] != want {
				t.Fatalf("with %v, table %d is in wave %d, want %d", edges, to, waveOf[tables[to]], want)
			}
		}
	}
}
