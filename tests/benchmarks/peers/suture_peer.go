// The benchmark's work under suture. Prints the median microseconds of a few rounds.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"sort"
	"strconv"
	"sync"
	"time"

	"github.com/thejerf/suture/v4"
)

type idle struct{ started *sync.WaitGroup }

func (child idle) Serve(ctx context.Context) error {
	child.started.Done()
	<-ctx.Done()
	return ctx.Err()
}

// Without this, suture would format the whole value to name it.
func (idle) String() string { return "child" }

func startAndStop(count int) {
	supervisor := suture.New("peer", suture.Spec{EventHook: func(suture.Event) {}})
	ctx, cancel := context.WithCancel(context.Background())
	stopped := supervisor.ServeBackground(ctx)
	var started sync.WaitGroup
	started.Add(count)
	for i := 0; i < count; i++ {
		supervisor.Add(idle{&started})
	}
	started.Wait()
	cancel()
	<-stopped
}

func main() {
	count, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	startAndStop(count) // to warm up
	times := make([]int, 3)
	for round := range times {
		began := time.Now()
		startAndStop(count)
		times[round] = int(time.Since(began).Microseconds())
	}
	sort.Ints(times)
	fmt.Println(times[1])
}
