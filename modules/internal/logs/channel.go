package logs

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// ChannelPrefix opens the path in the ref of a live event: channel:Security#123.
const ChannelPrefix = "channel:"

// LivePage is how many events to ask for at once. It is small so that the deadline is noticed in time.
const LivePage = 500

// Narrowed is what a pass wants of a live channel. The zero value is all of it.
type Narrowed struct {
	IDs       []int
	Providers []string
	Period    record.Period
}

// request ends every page and part of a result at the time of the first, so that new events shift nothing.
func (p *Pass) request(result *sdk.Result) (r sdk.EventsRequest, began time.Time, err error) {
	r = sdk.EventsRequest{Channel: p.Channel, Providers: p.Narrowed.Providers, Limit: LivePage}
	r.Since, r.Until = p.Narrowed.Period.Since, p.Narrowed.Period.Until
	began = result.Now()
	if p.Resume != "" {
		before, when, _ := strings.Cut(p.Resume, ":")
		milliseconds, timeErr := strconv.ParseInt(when, 10, 64)
		if r.Before, err = strconv.ParseUint(before, 10, 64); err != nil || timeErr != nil {
			return r, began, sdk.Errorf(sdk.Invalid,
				"resume must be copied from a partial result; leave it out to start at the newest event")
		}
		began = time.UnixMilli(milliseconds)
	}
	if isLater := p.Resume != "" || result.Offset() > 0; isLater && (r.Until.IsZero() || r.Until.After(began)) {
		r.Until = began
	}
	if len(p.Narrowed.IDs) <= sdk.MaxEventIDs {
		for _, id := range p.Narrowed.IDs {
			r.IDs = append(r.IDs, uint16(id))
		}
	}
	return r, began, nil
}

func (r *Reader) readChannel(result *sdk.Result, p Pass) (Covered, error) {
	request, began, err := p.request(result)
	if err != nil {
		return Covered{}, err
	}
	defer r.damage.Report(&result.Gaps)
	events := 0
	for {
		next, err := r.ReadPage(request, func(e *Entry) {
			events++
			p.Visit(e)
		})
		switch {
		case sdk.CodeOf(err) == sdk.Timeout && events > 0:
			next = request.Before
		case err != nil:
			return Covered{}, err
		case next == 0:
			return endChannel(result, p, events)
		case !sdk.TimeIsShort() && (p.Full == nil || !p.Full()):
			request.Before = next
			continue
		}
		result.Incomplete("this covers only the newest events; call again with resume set as given here for older ones")
		result.Resume = strconv.FormatUint(next, 10) + ":" + strconv.FormatInt(began.UnixMilli(), 10)
		return Covered{Partial: true}, nil
	}
}

func endChannel(result *sdk.Result, p Pass, events int) (Covered, error) {
	switch {
	case p.Resume == "":
		return Covered{}, nil
	case events == 0:
		return Covered{}, sdk.Errorf(sdk.Failed, "%s has changed since the last part: its older events were "+
			"cleared or overwritten. Leave resume out to start again", p.Channel)
	}
	result.Add("this is the last part; add it to the earlier results")
	return Covered{Partial: true}, nil
}

// ReadPage visits one page of a live channel, newest first, and returns the Before of the next, or 0.
// It needs system.events.
func (r *Reader) ReadPage(request sdk.EventsRequest, visit func(*Entry)) (next uint64, err error) {
	page, err := sdk.Events(request)
	for xml := range bytes.SplitSeq(page.Body, []byte{0}) {
		if e := r.liveEntry(record.Place{Path: ChannelPrefix + request.Channel, Text: string(xml)}); e != nil {
			visit(e)
		} else if len(xml) > 0 {
			r.damage.Add(request.Channel, evtx.Damage{BadRecords: 1})
		}
	}
	return page.Next, err
}

// liveEntry reads an event whose XML is in its place. It returns nil for what is not one.
func (r *Reader) liveEntry(at record.Place) *Entry {
	e := &r.entry
	e.reset(at, Windows)
	if !e.readXML(at.Text) {
		return nil
	}
	e.Place.Number = recordID(e.Windows)
	return e
}

// FindLive is Find for a ref that may be of a live channel. It also needs system.events.
func (r *Reader) FindLive(ref Ref) ([]record.Place, error) {
	channel, isLive := strings.CutPrefix(ref.Path, ChannelPrefix)
	if !isLive {
		return r.Find(ref)
	}
	var found []record.Place
	_, err := r.ReadPage(sdk.EventsRequest{Channel: channel, Before: uint64(ref.Number) + 1, Limit: 1}, func(e *Entry) {
		if e.Place.Number == ref.Number {
			found = append(found, e.Place)
		}
	})
	if err == nil && found == nil {
		err = sdk.Errorf(sdk.NotFound, "%s no longer has record %d", channel, ref.Number)
	}
	return found, err
}
