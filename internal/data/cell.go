package data

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// kind says what a cell holds.
type kind uint8

const (
	empty     kind = iota
	number         // readable as it stands
	missing        // a mark for no value, such as NA or #DIV/0!
	decorated      // a number with a unit, currency or thousands separator, or several numbers
	word           // any other text
)

var (
	missingPattern = regexp.MustCompile(`(?i)^([-+]?nan|n[./]?a\.?|<na>|null|none|missing|[-–—.?]+|#[a-z/0]+[!?]?|#+)$`)
	datePattern    = regexp.MustCompile(`^(\d{1,4}\.\d{1,2}\.\d{1,4}|(\d{1,2}\.? \pL{3,9}\.?|\pL{3,9}\.? \d{1,2},?) \d{4})$`)
	// Digits and punctuation, perhaps with a currency before and a unit after. A
	// fraction counts; a date, a time or a range does not.
	decoratedPattern = regexp.MustCompile(`^([-+–(\[<>=~≈'\p{Sc}\pZ\pC]|np\.float\d+|USD|EUR|GBP|CHF|JPY|CNY|INR|[A-Z]{1,2}\$)*` +
		`[.,]?\d[\d.,;'’_\pZ\pC]*([eEdD][-+]?\d+)?(/\d+)?(\D*|\pZ\D*\pL\d\D*)$`)
	// What a thousands separator would also look like.
	groupedPattern = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}([.,'’\pZ]\d{3})+([.,]\d+)?$`)
)

// parseNumber reads a cell that has no space around it.
func parseNumber(cell string, decimalComma bool) (float64, bool) {
	var buffer [32]byte
	plain := buffer[:0]
	for i, c := range cell {
		if c >= utf8.RuneSelf {
			c = cmp.Or(width.LookupRune(c).Narrow(), c) // full-width digits
		}
		switch {
		case c >= '0' && c <= '9', c == '.', c == '-', c == '+', c == 'e', c == 'E':
		case c == ',' && decimalComma && i < len(cell)-1:
			c = '.'
		case c == '−':
			c = '-'
		default:
			return parseInfinity(cell)
		}
		plain = append(plain, byte(c))
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	return v, err == nil
}

// parseInfinity accepts the one word that is a number: a bound may be infinite.
func parseInfinity(cell string) (float64, bool) {
	name := strings.TrimLeft(cell, "+-")
	if !strings.EqualFold(name, "inf") && !strings.EqualFold(name, "infinity") {
		return 0, false
	}
	v, err := strconv.ParseFloat(cell, 64)
	return v, err == nil
}

func classify(cell string, decimalComma bool) kind {
	if cell == "" {
		return empty
	}
	if _, ok := parseNumber(cell, decimalComma); ok {
		return number
	}
	switch {
	case missingPattern.MatchString(cell):
		return missing
	case decoratedPattern.MatchString(cell) && !datePattern.MatchString(cell), holdsRow(cell):
		return decorated
	}
	return word
}

// holdsRow reports whether a text would be a row of numbers, perhaps with a label
// and a bad cell, under another separator.
func holdsRow(text string) bool {
	numbers, others := 0, 0
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(",;\" \t\n", c) }) {
		if _, ok := parseNumber(piece, false); ok {
			numbers++
		} else {
			others++
		}
	}
	return numbers > others && numbers > 1 && !datePattern.MatchString(text)
}

// complaint says why a cell is not a number, and what to do about it.
func complaint(cell string) (message, hint string) {
	_, withComma := parseNumber(cell, true)
	switch k := classify(cell, false); {
	case k == empty:
		return "the cell is empty", "fill it in, or delete its row"
	case k == missing:
		return quote(cell) + " is a missing value, not a number", "fill it in, or delete its row"
	case groupedPattern.MatchString(cell):
		return quote(cell) + " is ambiguous: it may hold a thousands separator",
			"save numbers without thousands separators and with a decimal point, like 1234.5"
	case withComma:
		return quote(cell) + " has a decimal comma, which needs semicolons or tabs between the cells",
			"write " + strings.Replace(cell, ",", ".", 1)
	case k == decorated:
		return quote(cell) + " is not a plain number",
			"write it like -1234.5 or 1e-3, with no unit, currency or brackets, and use one separator throughout"
	}
	return quote(cell) + " is not a number", "a table has one row of headers, and each column is all numbers or all text"
}
