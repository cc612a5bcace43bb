package ir

import "slices"

// Axis is an index that runs over 0..Len-1. Axes are compared by identity.
type Axis struct {
	Name string // for display only
	Len  int
	id   int
}

// Array is a formula with its axes in order. The body need not use every axis.
type Array struct {
	Axes []*Axis
	Body *Node
}

// Scalar returns the array of no axes that holds n.
func Scalar(n *Node) Array { return Array{Body: n} }

// Shape returns the lengths of the array's axes.
func (a Array) Shape() []int { return Lens(a.Axes) }

// Lens returns the length of each axis.
func Lens(axes []*Axis) []int {
	lens := make([]int, len(axes))
	for k, a := range axes {
		lens[k] = a.Len
	}
	return lens
}

// Volume returns the number of positions that the axes have together.
func Volume(axes []*Axis) int { return Size(Lens(axes)) }

// Size returns the number of entries of an array of that shape. It saturates
// rather than overflows.
func Size(shape []int) int {
	const huge = 1 << 62
	size := 1
	for _, n := range shape {
		if n > 0 && size > huge/n {
			size = huge
		} else {
			size *= n
		}
	}
	return size
}

// Strides returns the row-major strides of a shape.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	for k := range shape {
		strides[k] = Size(shape[k+1:])
	}
	return strides
}

// union merges two lists of axes that are ordered by age.
func union(a, b []*Axis) []*Axis {
	if len(a) < len(b) {
		a, b = b, a
	}
	for _, axis := range b {
		if at, found := slices.BinarySearchFunc(a, axis, byAge); !found {
			a = slices.Insert(slices.Clone(a), at, axis)
		}
	}
	return a
}

func byAge(a, b *Axis) int { return a.id - b.id }

// without returns the axes that are not among drop.
func without(axes []*Axis, drop ...*Axis) []*Axis {
	return slices.DeleteFunc(slices.Clone(axes), func(a *Axis) bool { return slices.Contains(drop, a) })
}
