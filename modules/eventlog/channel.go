package main

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// livePage is small so that the deadline is noticed in time.
const livePage = 500

// channelRequest has the host narrow by id, provider and time. Every page and part
// of a result ends at the time of the first, so new events shift nothing.
func (q *query) channelRequest() (r sdk.EventsRequest, began time.Time, err error) {
	r = sdk.EventsRequest{Channel: q.args.Channel, Since: q.period.Since, Until: q.period.Until, Limit: livePage}
	began = q.result.Now()
	if q.args.Resume != "" {
		var milliseconds int64
		if _, err := fmt.Sscanf(q.args.Resume, "%d:%d", &r.Before, &milliseconds); err != nil {
			return r, began, sdk.Errorf(sdk.Invalid,
				"resume must be copied from a partial result; leave it out to start at the newest event")
		}
		began = time.UnixMilli(milliseconds)
	}
	if isLater := q.args.Resume != "" || q.args.Offset > 0; isLater && (r.Until.IsZero() || r.Until.After(began)) {
		r.Until = began
	}
	ids := q.ids
	if q.preset != nil {
		ids = nil
		for _, s := range q.preset.sources {
			ids, r.Providers = append(ids, s.ids...), append(r.Providers, s.provider)
		}
	}
	for _, id := range ids {
		if len(ids) <= sdk.MaxEventIDs {
			r.IDs = append(r.IDs, uint16(id))
		}
	}
	return r, began, nil
}

// readChannel applies every filter itself, whatever the host has narrowed.
func (q *query) readChannel() error {
	request, began, err := q.channelRequest()
	if err != nil {
		return err
	}
	for {
		next, err := q.readPage(request, func(e *evtx.Event, xml []byte) {
			// A channel gives its newest first.
			q.add(e, record.Place{Number: -int64(q.Records), Text: string(xml)})
		})
		switch {
		case sdk.CodeOf(err) == sdk.Timeout && q.Records > 0:
			next = request.Before
		case err != nil:
			return err
		case next == 0:
			return q.endChannel()
		case !sdk.TimeIsShort() && !q.Full():
			request.Before = next
			continue
		}
		q.partial = true
		q.result.Incomplete("this covers only the newest events; call again with resume set as given here for " +
			"older ones")
		q.result.Resume = fmt.Sprintf("%d:%d", next, began.UnixMilli())
		return nil
	}
}

func (q *query) endChannel() error {
	q.partial = q.args.Resume != ""
	if q.partial && q.Records == 0 {
		return sdk.Errorf(sdk.Failed,
			"%s has changed since the last part: its older events were cleared or overwritten. "+
				"Leave resume out to start again", q.args.Channel)
	}
	if q.partial {
		q.result.Add("this is the last part; add it to the earlier results")
	}
	return q.learnAccounts()
}

func (q *query) readPage(request sdk.EventsRequest, visit func(*evtx.Event, []byte)) (next uint64, err error) {
	page, err := sdk.Events(request)
	for xml := range bytes.SplitSeq(page.Body, []byte{0}) {
		if e, err := evtx.ParseXML(xml); err == nil {
			visit(e, xml)
		} else if len(xml) > 0 {
			q.damage.Content.BadRecords++
		}
	}
	return page.Next, err
}

// learnAccounts fetches events that name accounts, because those of a group
// change give only the member's SID.
func (q *query) learnAccounts() error {
	isGroupChange := func(id int) bool { return slices.Contains(groupChanges, id) }
	wanted := q.args.Preset == "admin_group_changes" || slices.ContainsFunc(q.ids, isGroupChange)
	if !wanted || q.InScope == 0 || sdk.TimeIsShort() {
		return nil
	}
	request := sdk.EventsRequest{
		Channel: q.args.Channel, IDs: []uint16{4720, 4722, 4724, 4738}, Providers: []string{auditing}, Limit: livePage,
	}
	_, err := q.readPage(request, func(e *evtx.Event, _ []byte) { q.names.learn(e) })
	if sdk.CodeOf(err) == sdk.Timeout {
		return nil // the answer stands without the names
	}
	return err
}
