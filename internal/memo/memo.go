// Package memo keeps what has been built for an object, such as the programs
// compiled for a game, which then outlive one set of parameters.
package memo

import "sync"

// Table is embedded in the object. Only Get can reach what it holds.
type Table struct{ kept sync.Map }

func (t *Table) table() *sync.Map { return &t.kept }

// Holder is an object that embeds a Table.
type Holder interface{ table() *sync.Map }

// Get returns what build made for the key, and calls it only if nothing has
// been kept yet. As with context.WithValue, a package should use keys of a type
// of its own. Failures are not kept, and concurrent first calls may each build.
func Get[K comparable, T any](h Holder, key K, build func() (T, error)) (T, error) {
	if kept, ok := h.table().Load(key); ok {
		return kept.(T), nil
	}
	built, err := build()
	if err != nil {
		return built, err
	}
	kept, _ := h.table().LoadOrStore(key, built)
	return kept.(T), nil
}
