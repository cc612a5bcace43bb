package analysis_test

import "testing"

// Each run is short, so most of the time is that of its closing statistics.
func BenchmarkSummary(b *testing.B) {
	const off = "set regret = \"off\"; "
	for _, c := range []struct{ name, game, run string }{
		{"bilinear", bilinear, "run 100"},
		{"cournot", cournot + off, "run 100"},
		{"nonconvex", "player x in [-2, 2]; loss x = (x^2 - 1)^2 + x/9; " + off, "run 100"},
		{"kelly", kelly + off, "run 100"},
		{"regret", kelly, "run 2000"},
		{"million", "player q[i in 1..1e6] in [0, 1]; loss q[i] = q[i]^2 - q[i]*(1 - mean(q)); ", "run 20"},
		{"matrix", "param A = uniform(0, 1, 3000, 3000); player x in simplex(3000); player y in simplex(3000); loss x = x@A@y; loss y = -loss(x); ", "run 1"},
	} {
		b.Run(c.name, func(b *testing.B) {
			in := fresh()
			exec(b, in, c.game+c.run)
			b.ReportAllocs()
			for b.Loop() {
				exec(b, in, c.run)
			}
		})
	}
}
