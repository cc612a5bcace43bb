package session

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gamesh/gamesh/internal/analysis"
	"github.com/gamesh/gamesh/internal/spell"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/internal/wording"
	"github.com/gamesh/gamesh/result"
)

// Settings holds what the set statement changes.
type Settings struct {
	Seed, Tol, Noise float64
	NoiseSeed        float64 // NaN to follow Seed
	Regret           analysis.RegretMode
}

func defaultSettings() Settings {
	return Settings{Seed: 1, Tol: 1e-8, NoiseSeed: math.NaN(), Regret: analysis.RegretAuto}
}

// setting is one of the settings that are numbers.
type setting struct {
	field func(*Settings) *float64
	valid func(float64) bool
	wants string
}

var numericSettings = map[string]setting{
	"seed":       {func(s *Settings) *float64 { return &s.Seed }, isWhole, "a whole number"},
	"noise_seed": {func(s *Settings) *float64 { return &s.NoiseSeed }, isWhole, "a whole number"},
	"tol":        {func(s *Settings) *float64 { return &s.Tol }, func(x float64) bool { return x > 0 && x < 1 }, "between 0 and 1"},
	"noise":      {func(s *Settings) *float64 { return &s.Noise }, func(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }, "finite and not negative"},
}

var regretModes = map[string]analysis.RegretMode{
	"auto": analysis.RegretAuto, "exact": analysis.RegretExact, "bound": analysis.RegretBound, "off": analysis.RegretOff,
}

// isWhole reports whether x is a whole number that a float64 can tell from the next.
func isWhole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= 1<<53 }

// IsSetting reports whether name is a setting that SetNumber accepts.
func IsSetting(name string) bool {
	_, ok := numericSettings[name]
	return ok
}

// SetNumber changes a setting for which IsSetting holds, in a session with no
// results. Its error has no position.
func (s *Session) SetNumber(name string, x float64) error {
	err := s.Settings.setNumber(name, x)
	s.Defs.SetSeed(s.Settings.Seed)
	return err
}

func (s *Settings) setNumber(name string, x float64) error {
	setting := numericSettings[name]
	if !setting.valid(x) {
		return result.Errorf(result.Position{}, "%s must be %s, not %s", name, setting.wants, wording.Number(x, -1))
	}
	*setting.field(s) = x
	return nil
}

// Set carries out a set statement: all of it, or none.
func (s *Session) Set(ctx context.Context, stmt *syntax.Set) error {
	settings := s.Settings
	for _, a := range stmt.Values {
		if err := s.assign(ctx, &settings, a); err != nil {
			return Locate(err, a.Value.Pos())
		}
	}
	s.Settings = settings
	s.Defs.SetSeed(settings.Seed)
	s.Revise(stmt.Pos())
	return nil
}

func (s *Session) assign(ctx context.Context, settings *Settings, a syntax.Assignment) error {
	name := a.Name.Name
	if IsSetting(name) {
		x, err := s.Number(ctx, a.Value, name)
		if err != nil {
			return err
		}
		return settings.setNumber(name, x)
	}
	if name != "regret" {
		return s.unknownSetting(a)
	}
	if text, ok := a.Value.(*syntax.String); ok {
		if mode, ok := regretModes[text.Value]; ok {
			settings.Regret = mode
			return nil
		}
	}
	return result.Errorf(a.Value.Pos(), `regret must be "auto", "exact", "bound" or "off", in quotes`)
}

func (s *Session) unknownSetting(a syntax.Assignment) error {
	names := append(slices.Sorted(maps.Keys(numericSettings)), "regret")
	fault := result.Errorf(a.Name.Pos(), "there is no setting %s; the settings are %s", a.Name.Name, strings.Join(names, ", "))
	near := spell.Nearest(a.Name.Name, names)
	if k := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(a.Name.Name, name) }); near == "" && k >= 0 {
		near = names[k]
	}
	switch {
	case a.Name.Name == "eta" || a.Name.Name == "tau":
		return fault.Hintf("%s is a learner's option: learn all with optda(%s)", a.Name.Name, brief(a.Text()))
	case near != "":
		return fault.Hintf("did you mean %s?", near)
	}
	return fault.Hintf("for data, write: param %s", brief(a.Text()))
}

// script returns a set statement for each setting that is not at its default.
func (s Settings) script() string {
	var text strings.Builder
	defaults := defaultSettings()
	for _, name := range slices.Sorted(maps.Keys(numericSettings)) {
		field := numericSettings[name].field
		if x := *field(&s); x != *field(&defaults) && !math.IsNaN(x) {
			fmt.Fprintf(&text, "set %s = %s\n", name, wording.Number(x, -1))
		}
	}
	for name, mode := range regretModes {
		if mode == s.Regret && mode != defaults.Regret {
			fmt.Fprintf(&text, "set regret = %q\n", name)
		}
	}
	return text.String()
}

func (s Settings) analysis() analysis.Options { return analysis.Options{Tol: s.Tol, Regret: s.Regret} }
