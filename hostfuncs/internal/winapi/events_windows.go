package winapi

import (
	"context"
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// QueryEvents runs a structured XML query on this machine's channels. It gives each event's XML
// to visit, newest first, until visit returns false.
func QueryEvents(ctx context.Context, query string, visit func(xml string) bool) error {
	if err := errors.Join(evtQuery.Find(), evtNext.Find(), evtRender.Find(), evtClose.Find()); err != nil {
		return err
	}
	// A query's handle may be used only on the thread that made it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return readEvents(ctx, wevtapi{}, query, visit)
}

// eventLog is the part of wevtapi.dll that is used. Wine has only stubs, so tests supply their own.
type eventLog interface {
	query(text string) (results uintptr, err error)
	next(results uintptr, events []uintptr) (count int, err error)
	// render reports the length that the XML needs, even when the buffer is too small.
	render(event uintptr, buffer []uint16) (length int, err error)
	close(handle uintptr)
}

// eventsPerBatch is how many events of the largest size, 64 KB, fit in the 2 MB that EvtNext can return.
const eventsPerBatch = 30

// readEvents visits each event once, even if Windows refuses a batch as too large.
func readEvents(ctx context.Context, log eventLog, query string, visit func(xml string) bool) error {
	var last string
	err := readBatches(ctx, log, query, eventsPerBatch, func(xml string) bool {
		last = xml
		return visit(xml)
	})
	if !errors.Is(err, windows.RPC_S_INVALID_BOUND) {
		return err
	}

	// The refused batch is lost to its query, so a new one goes on after the last event visited.
	// Counting would not find the place, since newer events may have arrived.
	caughtUp := last == ""
	err = readBatches(ctx, log, query, 1, func(xml string) bool {
		if caughtUp {
			return visit(xml)
		}
		caughtUp = xml == last
		return true
	})
	if err == nil && !caughtUp {
		return errors.New("the channel was cleared or overwritten while it was read")
	}
	return err
}

func readBatches(ctx context.Context, log eventLog, query string, batch int, visit func(xml string) bool) error {
	results, err := log.query(query)
	if err != nil {
		return err
	}
	defer log.close(results)
	events, buffer := make([]uintptr, batch), make([]uint16, 16<<10)
	for more := true; more && ctx.Err() == nil; {
		count, err := log.next(results, events)
		switch {
		case errors.Is(err, windows.ERROR_NO_MORE_ITEMS):
			return nil
		case errors.Is(err, windows.ERROR_TIMEOUT):
			continue
		}
		for _, event := range events[:count] {
			if more && err == nil {
				var length int
				if length, err = log.render(event, buffer); errors.Is(err, windows.ERROR_INSUFFICIENT_BUFFER) {
					buffer = make([]uint16, max(length, 1))
					length, err = log.render(event, buffer)
				}
				more = err == nil && visit(windows.UTF16ToString(buffer[:length]))
			}
			log.close(event)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// The library is loaded on first use, and only from the system folder.
var (
	eventLibrary = windows.NewLazySystemDLL("wevtapi.dll")
	evtQuery     = eventLibrary.NewProc("EvtQuery")
	evtNext      = eventLibrary.NewProc("EvtNext")
	evtRender    = eventLibrary.NewProc("EvtRender")
	evtClose     = eventLibrary.NewProc("EvtClose")
)

type wevtapi struct{}

// failure returns the error of a call that returns zero when it fails.
func failure(succeeded bool, reason error) error {
	switch {
	case succeeded:
		return nil
	case errors.Is(reason, windows.Errno(0)):
		return errors.New("the event log service gave no answer")
	}
	return reason
}

func (wevtapi) query(text string) (uintptr, error) {
	const channelPath, reverseDirection = 0x1, 0x200
	wide, err := windows.UTF16PtrFromString(text)
	if err != nil {
		return 0, err
	}
	results, _, reason := evtQuery.Call(0, 0, uintptr(unsafe.Pointer(wide)), channelPath|reverseDirection)
	return results, failure(results != 0, reason)
}

func (wevtapi) next(results uintptr, events []uintptr) (int, error) {
	const waitMilliseconds = 250
	var count uint32
	ok, _, reason := evtNext.Call(results, uintptr(len(events)), uintptr(unsafe.Pointer(&events[0])), waitMilliseconds, 0, uintptr(unsafe.Pointer(&count)))
	if err := failure(uint32(ok) != 0, reason); err != nil {
		return 0, err
	}
	return int(count), nil
}

func (wevtapi) render(event uintptr, buffer []uint16) (int, error) {
	const asXML = 1
	var usedBytes, properties uint32
	ok, _, reason := evtRender.Call(0, event, asXML, uintptr(2*len(buffer)), uintptr(unsafe.Pointer(&buffer[0])),
		uintptr(unsafe.Pointer(&usedBytes)), uintptr(unsafe.Pointer(&properties)))
	return int(usedBytes+1) / 2, failure(uint32(ok) != 0, reason)
}

func (wevtapi) close(handle uintptr) { _, _, _ = evtClose.Call(handle) }
