package lower

import (
	"slices"

	"github.com/gamesh/gamesh/game"
	"github.com/gamesh/gamesh/internal/syntax"
	"github.com/gamesh/gamesh/ir"
)

// sites gathers the sub-expressions of a game that can be undefined.
type sites struct {
	// A let is lowered once for all its uses, so its sites know nothing of the
	// guards around those. If it was reached under one, they are blamed last.
	sure, doubtful []game.Site
	seen           map[siteKey]bool
}

type siteKey struct {
	op                 ir.Op
	first, last, guard *ir.Node
	doubtful           bool
}

func (s *sites) add(at syntax.Node, site game.Site, doubtful bool) {
	// Past this many, a failure names its player but perhaps no sub-expression.
	const most = 10000
	if !site.Op.Partial() {
		return
	}
	k := siteKey{site.Op, site.Args[0], site.Args[len(site.Args)-1], site.Guard, doubtful}
	if len(s.seen) == most || s.seen[k] || site.Guard.Is(0) {
		return
	}
	site.Pos, site.Text, s.seen[k] = at.Pos(), quote(at), true
	if doubtful {
		s.doubtful = append(s.doubtful, site)
	} else {
		s.sure = append(s.sure, site)
	}
}

func (s *sites) list() []game.Site { return slices.Concat(s.sure, s.doubtful) }
