package spell

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"play", "player", "price", "q", "ηmax"}
	for word, want := range map[string]string{"playr": "player", "prise": "price", "Q": "q", "x": "", "ηmx": "ηmax", "volume": "", "": ""} {
		if got := Nearest(word, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
