// Package spell finds what a misspelt word was meant to be.
package spell

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Hint asks whether the nearest candidate was meant, or returns otherwise if none is near.
func Hint(word string, candidates []string, otherwise string) string {
	if near := Nearest(word, candidates); near != "" {
		return "did you mean " + near + "?"
	}
	return otherwise
}

// Nearest returns the candidate nearest to word, or "" if none is near. Case
// counts for nothing. Of two equally near, the longer wins, since letters are
// dropped more often than added.
func Nearest(word string, candidates []string) string {
	const longest = 64 // the distance takes quadratic time
	length := utf8.RuneCountInString(word)
	if length > longest {
		return ""
	}
	best, least := "", min((length+4)/3, length-1)
	for _, candidate := range candidates {
		if candidate == word || len(candidate) > utf8.UTFMax*longest {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < least || distance == least && len(candidate) > len(best) {
			best, least = candidate, distance
		}
	}
	return best
}
