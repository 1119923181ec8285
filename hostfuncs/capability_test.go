package hostfuncs

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACapabilityMustStateItsEffectsAndItsReach(t *testing.T) {
	whole := Descriptor{Funcs: []Func{{Name: "f"}}, Reach: Always("all")}
	assert.NotPanics(t, func() { Define("new", Writes, whole) })
	assert.Panics(t, func() { Define("new", 0, whole) })
	assert.Panics(t, func() { Define("new", Writes, Descriptor{Funcs: whole.Funcs}) })
}

type counted struct{ closed *int }

func (c counted) Close() error {
	*c.closed++
	return nil
}

func TestAValueIsBoundOnceForEachCallAndClosedWithIt(t *testing.T) {
	bound, closed := 0, 0
	of := BindOnce(func(*Call) counted {
		bound++
		return counted{&closed}
	})
	first, second := new(Call), new(Call)
	of(first)
	of(first)
	of(second)
	assert.NoError(t, first.Close())
	assert.Equal(t, []int{2, 1}, []int{bound, closed})
}
