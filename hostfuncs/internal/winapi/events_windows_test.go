package winapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// fakeChannel follows the documented contract of wevtapi.dll.
type fakeChannel struct {
	events             []string
	position, timeouts int
	open               map[uintptr]bool
	// onRefusal is called when a batch is refused as too large.
	onRefusal func()
}

func (c *fakeChannel) query(text string) (uintptr, error) {
	const results = 1 << 20
	if text == "forbidden" {
		return 0, windows.ERROR_ACCESS_DENIED
	}
	if len(c.open) > 0 {
		return 0, errors.New("the earlier query left a handle open")
	}
	c.position, c.open = 0, map[uintptr]bool{results: true}
	return results, nil
}

func (c *fakeChannel) next(_ uintptr, events []uintptr) (int, error) {
	if c.timeouts--; c.timeouts >= 0 {
		return 0, windows.ERROR_TIMEOUT
	}
	count := min(len(events), len(c.events)-c.position)
	if count == 0 {
		return 0, windows.ERROR_NO_MORE_ITEMS
	}
	if len(strings.Join(c.events[c.position:c.position+count], "")) > 2<<20 {
		c.position += count
		c.onRefusal()
		return 0, windows.RPC_S_INVALID_BOUND
	}
	for i := range count {
		c.position++
		events[i], c.open[uintptr(c.position)] = uintptr(c.position), true
	}
	return count, nil
}

func (c *fakeChannel) render(event uintptr, buffer []uint16) (int, error) {
	text, err := windows.UTF16FromString(c.events[event-1])
	if copy(buffer, text) < len(text) {
		err = windows.ERROR_INSUFFICIENT_BUFFER
	}
	return len(text), err
}

func (c *fakeChannel) close(handle uintptr) { delete(c.open, handle) }

func TestEventsComeWholeAndEveryHandleIsClosed(t *testing.T) {
	events := []string{"<Event>é😀" + strings.Repeat("x", 40_000) + "</Event>"}
	for i := range 150 {
		events = append(events, fmt.Sprintf("<Event>%d</Event>", i))
	}
	for _, wanted := range []int{3, 1000} {
		channel := &fakeChannel{events: events, timeouts: 2}
		var got []string
		require.NoError(t, readEvents(t.Context(), channel, "<QueryList/>", func(xml string) bool {
			got = append(got, xml)
			return len(got) < wanted
		}))
		assert.Equal(t, events[:min(wanted, len(events))], got)
		assert.Empty(t, channel.open)
	}
}

func TestEventQueriesFailWithTheirCause(t *testing.T) {
	channel := &fakeChannel{timeouts: 1 << 30}
	assert.ErrorIs(t, readEvents(t.Context(), channel, "forbidden", nil), windows.ERROR_ACCESS_DENIED)

	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	assert.ErrorIs(t, readEvents(ctx, channel, "slow", nil), context.Canceled)
	assert.Empty(t, channel.open)

	channel = &fakeChannel{events: []string{"<Event/>", "broken\x00", "<Event/>"}}
	assert.Error(t, readEvents(t.Context(), channel, "all", func(string) bool { return true }))
	assert.Empty(t, channel.open)
}

// eventsOfSize makes events that all differ.
func eventsOfSize(count, size int) []string {
	events := make([]string, count)
	for i := range events {
		events[i] = fmt.Sprintf("%*d", size, i)
	}
	return events
}

func readAll(t *testing.T, channel *fakeChannel) (events []string, err error) {
	err = readEvents(t.Context(), channel, "all", func(xml string) bool {
		events = append(events, xml)
		return true
	})
	assert.Empty(t, channel.open)
	return events, err
}

func TestABatchOfTheLargestEventsIsNotRefused(t *testing.T) {
	channel := &fakeChannel{events: eventsOfSize(70, 64<<10), onRefusal: func() { t.Error("a batch was refused") }}
	got, err := readAll(t, channel)
	require.NoError(t, err)
	assert.True(t, slices.Equal(channel.events, got), "got %d events", len(got))
}

func TestARefusedBatchLosesAndRepeatsNothing(t *testing.T) {
	for _, small := range []int{0, 70} {
		events := slices.Concat(eventsOfSize(small, 10), eventsOfSize(40, 200<<10))
		channel := &fakeChannel{events: events}
		channel.onRefusal = func() { channel.events = slices.Concat([]string{"newer"}, events) }
		got, err := readAll(t, channel)
		require.NoError(t, err)
		if small == 0 {
			events = channel.events // nothing had been visited, so the newer event comes first
		}
		assert.True(t, slices.Equal(events, got), "got %d of %d events", len(got), len(events))
	}
}

func TestARefusedBatchThatCannotBeReadAgainIsAnError(t *testing.T) {
	channel := &fakeChannel{events: slices.Concat(eventsOfSize(70, 10), eventsOfSize(40, 200<<10))}
	channel.onRefusal = func() { channel.events = []string{"the log was cleared"} }
	_, err := readAll(t, channel)
	assert.ErrorContains(t, err, "cleared or overwritten")

	_, err = readAll(t, &fakeChannel{events: []string{strings.Repeat("x", 3<<20)}, onRefusal: func() {}})
	assert.ErrorIs(t, err, windows.RPC_S_INVALID_BOUND)
}
