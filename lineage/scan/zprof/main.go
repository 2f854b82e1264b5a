package main

import (
	"context"
	"fmt"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"os"
	"runtime/pprof"
)

func main() {
	f, _ := os.Create("/tmp/w/dbt/cpu.prof")
	pprof.StartCPUProfile(f)
	defer pprof.StopCPUProfile()
	n := 0
	last := ""
	_, err := scan.Run(context.Background(), scan.Options{Dir: os.Args[1], Progress: func(p scan.Progress) {
		if p.Stage != last && p.Stage == "reading" {
			n++
		}
		last = p.Stage
	}})
	fmt.Println(err, "passes", n)
}
