package engine

import (
	"math"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"unsafe"

	"github.com/gamesh/gamesh/internal/engine/loop"
	"github.com/gamesh/gamesh/internal/engine/portable"
	"github.com/gamesh/gamesh/ir"
	"golang.org/x/sys/unix"
)

// fenced returns n zeros between two pages that fault, hard against one of them.
func fenced(t *testing.T, n int, atEnd bool) []float64 {
	page := os.Getpagesize()
	size := (8*n + page) / page * page
	pages, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		err = unix.Mprotect(pages[page:page+size], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(pages) })
	all := unsafe.Slice((*float64)(unsafe.Pointer(&pages[page])), size/8)
	if atEnd {
		return all[len(all)-n:]
	}
	return all[:n:n]
}

// A fault in generated code ends the process, and so the test. The index tables
// hold nonsense here, since no data may make a kernel leave its buffers.
func TestKernelsStayInsideTheirBuffers(t *testing.T) {
	nonsense := []float64{-1, 1e18, math.NaN(), math.Inf(-1), 3e9, 0.5, -3e9}
	eachEngine(t, func(t *testing.T) {
		for seed := range uint64(120) {
			s, assigns := randomProgram(seed, [][]int{{2, 9, 16}, {5, 71, 130}}[seed%2]...)
			program, err := Compile(t.Context(), s.Graph, assigns, Options{})
			if err != nil {
				t.Fatal(err)
			}
			for v, data := range s.Env {
				for k := 0; k < len(data) && v.Name == "table"; k += 3 {
					data[k] = nonsense[k%len(nonsense)]
				}
			}
			plain, m := program.New(), program.New()
			m.memory.Arena = fenced(t, len(m.memory.Arena), seed%4 < 2)
			for k, b := range m.plan.Buffers {
				held := m.buffer(k)
				if b.Offset == loop.Apart {
					m.memory.Buffers[k] = fenced(t, b.Len, seed%4 < 2)
				} else {
					m.memory.Buffers[k] = m.memory.Arena[b.Offset:][:b.Len:b.Len]
				}
				copy(m.memory.Buffers[k], held)
			}
			for _, machine := range []*Machine{plain, m} {
				for v, data := range s.Env {
					machine.Set(v, data)
				}
				step(t, machine, 2)
			}
			for _, a := range assigns {
				if got, want := m.Entry(a.Var, 0), plain.Entry(a.Var, 0); math.Float64bits(got) != math.Float64bits(want) {
					t.Fatalf("seed %d: %v between the fences, %v without", seed, got, want)
				}
			}
		}
	})
}

func TestGathersClampWhateverTheIndex(t *testing.T) {
	eachEngine(t, func(t *testing.T) {
		g := ir.NewGraph()
		x, index, out, i := g.NewVar("x", 8), g.NewVar("index", 4), g.NewVar("out", 4), g.NewAxis("i", 4)
		env := ir.Env{x: {1, 1, 1, 1, 1, 1, 1, 1}, index: {-5, math.NaN(), 1e300, 8}}
		m := start(t, g, []Assign{{Var: out, Value: ir.Array{Axes: []*ir.Axis{i}, Body: g.Input(x, g.At(index, i))}}}, env, Options{})
		step(t, m, 1)
		for k, got := range get(m, out) {
			if got != 1 {
				t.Errorf("index %v read %v from outside the array", env[index][k], got)
			}
		}
	})
}

// The kernel's refusal cannot be lifted again, so the test runs in a child process.
func TestRefusedExecutableMemoryFallsBackOnPortableCode(t *testing.T) {
	const child = "GAMESH_TEST_REFUSE_CODE"
	if len(Available()) == 1 {
		t.Skip("this machine runs no generated code")
	}
	if os.Getenv(child) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1", "GAMESH_ENGINE=")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("this kernel cannot refuse executable memory:", err)
	}
	s, assigns := randomProgram(13, 3, 9)
	if executor := start(t, s.Graph, assigns, s.Env, Options{}).program.executor; reflect.TypeOf(executor) != reflect.TypeFor[portable.Executor]() {
		t.Fatalf("the executor is a %T", executor)
	}
	agree(t, 13, s, assigns)
}
