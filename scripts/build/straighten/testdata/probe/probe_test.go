// Package probe holds what the standard library's tests may not reach: each way to resume a function, and each case
// that the pass treats specially. It runs as WebAssembly, before and after the pass.
package probe

import (
	"iter"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

func equal[T comparable](t *testing.T, want, have T) {
	t.Helper()
	if want != have {
		t.Fatalf("want %v, have %v", want, have)
	}
}

func TestResumingInNestedLoops(t *testing.T) {
	numbers := make(chan int)
	go func() {
		for i := range 10 {
			for j := range 10 {
				if (i+j)%3 == 0 {
					runtime.Gosched()
				}
				numbers <- i * j
			}
		}
		close(numbers)
	}()
	sum := 0
	for n := range numbers {
		sum += n
	}
	equal(t, 45*45, sum)
}

func TestResumingInALoopWithTwoEntries(t *testing.T) {
	for start, want := range []string{"ababab", "babab"} {
		trace := ""
		if start == 1 {
			goto b
		}
	a:
		runtime.Gosched()
		trace += "a"
	b:
		runtime.Gosched()
		trace += "b"
		if len(trace) < 5 {
			goto a
		}
		equal(t, want, trace)
	}
}

func TestCoroutines(t *testing.T) {
	next, stop := iter.Pull(slices.Values([]int{1, 2, 3}))
	defer stop()
	for want := 1; want <= 3; want++ {
		have, _ := next()
		equal(t, want, have)
	}
}

//go:noinline
func fault(kind int, p *int, s []int) (message string) {
	defer func() { message = recover().(error).Error() }()
	switch kind {
	case 0:
		*p = 1
	case 1:
		s[3] = 1
	case 2:
		kind /= len(s)
	}
	return string(rune(kind))
}

func TestRecovering(t *testing.T) {
	for kind, want := range []string{"nil pointer", "index out of range [3]", "divide by zero"} {
		equal(t, true, strings.Contains(fault(kind, nil, nil), want))
	}
}

func TestRecoveringInAFunctionThatDefersInALoop(t *testing.T) {
	count := func() (n int) {
		for range 3 {
			defer func() {
				_ = recover()
				n++
			}()
		}
		panic("stop")
	}
	equal(t, 3, count())
}

func TestRecoveringDuringGoexit(t *testing.T) {
	steps := make(chan string, 3)
	go func() {
		defer close(steps)
		defer func() { steps <- recover().(string) }()
		defer panic("recovered")
		runtime.Goexit()
	}()
	equal(t, "recovered", <-steps)
	equal(t, "", <-steps)
}

func TestTracebacksKeepTheirLines(t *testing.T) {
	var line int
	defer func() {
		_ = recover()
		callers := make([]uintptr, 16)
		frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
		frame, _ := frames.Next()
		for strings.HasPrefix(frame.Function, "runtime.") {
			frame, _ = frames.Next()
		}
		equal(t, line+1, frame.Line)
	}()
	_, _, line, _ = runtime.Caller(0)
	*nowhere = 1
}

var nowhere *int

//go:noinline
func descend(depth int, total *int) {
	local := depth
	if depth > 0 {
		descend(depth-1, &local)
	}
	*total += local
}

func TestGrowingTheStack(t *testing.T) {
	total := 0
	descend(10_000, &total)
	equal(t, 10_000*10_001/2, total)
}

// The frame is larger than the address of any stack.
//
//go:noinline
func hugeFrame(i int, huge [40 << 20]byte) byte { return huge[i] }

var huge *[40 << 20]byte

func TestAHugeFrame(t *testing.T) {
	done := make(chan byte)
	go func() {
		huge = new([40 << 20]byte)
		huge[7] = 9
		done <- func() byte { return hugeFrame(7, *huge) }()
	}()
	equal(t, 9, <-done)
}

// callBack is the host's, and calls grow.
//
//go:wasmimport probe call_back
func callBack()

//go:wasmexport grow
func grow() { descend(10_000, new(int)) }

func TestAStackThatMovesDuringAnImport(t *testing.T) {
	indirect := []func(){callBack}
	for _, call := range []func(*int){
		func(p *int) { callBack(); *p = 7 },
		func(p *int) { indirect[0](); *p = 7 },
	} {
		moved := make(chan bool)
		go func() {
			var local int
			before := uintptr(unsafe.Pointer(&local))
			call(hide(&local))
			moved <- local == 7 && before != uintptr(unsafe.Pointer(&local))
		}()
		equal(t, true, <-moved)
	}
}

// hide keeps p's target on the stack.
//
//go:nosplit
func hide(p *int) *int {
	address := uintptr(unsafe.Pointer(p))
	return *(**int)(unsafe.Pointer(&address))
}

type link struct {
	next  *link
	value int
}

func TestWriteBarriersDuringCollection(t *testing.T) {
	var list *link
	for i := range 300_000 {
		list = &link{list, i}
	}
	for range 10 {
		done := make(chan bool, 1)
		go func() {
			runtime.GC()
			done <- true
		}()
		for len(done) == 0 {
			runtime.Gosched()
			list = reverse(list)
		}
	}
	sum := 0
	for ; list != nil; list = list.next {
		sum += list.value
	}
	equal(t, 300_000*299_999/2, sum)
}

//go:noinline
func reverse(list *link) (reversed *link) {
	for list != nil {
		list.next, reversed, list = reversed, list, list.next
	}
	return reversed
}

func TestFinalizers(t *testing.T) {
	finalized := make(chan int)
	runtime.SetFinalizer(&link{value: 5}, func(l *link) { finalized <- l.value })
	runtime.GC()
	equal(t, 5, <-finalized)
}

func TestReflectedCallsThatYield(t *testing.T) {
	double := reflect.MakeFunc(reflect.TypeFor[func(int) int](), func(args []reflect.Value) []reflect.Value {
		runtime.Gosched()
		return []reflect.Value{reflect.ValueOf(2 * int(args[0].Int()))}
	})
	equal(t, 8, double.Interface().(func(int) int)(4))
	equal(t, 10, double.Call([]reflect.Value{reflect.ValueOf(5)})[0].Int())
}

type row [100]byte

//go:noinline
func assign(to, from *row) { *to = *from }

//go:noinline
func zero(to *row) { *to = row{} }

func TestCopiesOfAFixedSize(t *testing.T) {
	have := make([]byte, 300)
	for to := range 200 {
		for i := range have {
			have[i] = byte(i + 1)
		}
		want := slices.Clone(have)
		copy(want[to:], want[100:200])
		assign((*row)(have[to:]), (*row)(have[100:]))
		equal(t, string(want), string(have))

		clear(want[to : to+100])
		zero((*row)(have[to:]))
		equal(t, string(want), string(have))
	}
}

// signs compares a&b with zero in each way, and branches on the results.
//
//go:noinline
func signs(a, b, c, d int) (found string) {
	if a&b > 0 {
		found += ">"
	}
	if a&c >= 0 {
		found += "≥"
	}
	if a&d < 0 {
		found += "<"
	}
	if b&c <= 0 {
		found += "≤"
	}
	return found
}

func TestComparingBitsWithZero(t *testing.T) {
	equal(t, ">≥", signs(3, 3, 3, 3))
	equal(t, "≥≤", signs(0, 0, 0, 0))
	equal(t, "<≤", signs(-3, -3, -3, -3))
}
