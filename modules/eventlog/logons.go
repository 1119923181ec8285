package main

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

// logons answers "did anyone get in". It is a sweep.Tally, and takes its records in any order.
type logons struct {
	clients map[route]*client
	// texts has each user, host and path once, and numbers finds them.
	texts   []string
	numbers map[string]int32
	bytes   int
}

// A route is a source of logons and the host that it logged on to, as their numbers.
type route struct{ source, host int32 }

// A client is one source of logons, on one host or on several.
type client struct {
	source             string
	hosts              int
	failures, attempts tries
	successes          int
	span               record.Span
	// earliest are its first failures, in order, and entries the successes that may be the first after them.
	earliest, entries []logon
	// isTimeless says that one of its logons has no time, so that their order is not known.
	isTimeless bool
	// isChosen says that one of its logons matches the query. Only a reading without parts keeps it.
	isChosen bool
}

// tries counts logons, and the users that they were for.
type tries struct {
	count int
	users map[int32]struct{}
}

type logon struct {
	// time is in nanoseconds since 1970.
	time, number     int64
	path, user, host int32
	byRemoteDesktop  bool
}

// guesses is how many failures are more than a mistyped password.
const guesses = 5

func newLogons() *logons { return &logons{clients: map[route]*client{}, numbers: map[string]int32{}} }

func (l *logons) full() bool { return l.bytes > 48<<20 }

func (l *logons) number(text string) int32 {
	n, known := l.numbers[text]
	if !known {
		const entryBytes = 64
		n, text = int32(len(l.texts)), strings.Clone(text)
		l.texts, l.numbers[text], l.bytes = append(l.texts, text), n, l.bytes+len(text)+entryBytes
	}
	return n
}

func (l *logons) client(r route) *client {
	c := l.clients[r]
	if c == nil {
		const clientBytes = 500
		c = &client{source: l.texts[r.source], hosts: 1}
		l.clients[r], l.bytes = c, l.bytes+clientBytes
	}
	return c
}

// localSource opens the source of a logon that came from the machine itself.
const localSource = "local: "

var logonType = record.Named("LogonType")

// add counts a logon. isChosen says that it matches the query.
func (l *logons) add(e *logs.Entry, isChosen bool) {
	const longest = 200
	kind := logonType.Value(e)
	if e.Windows != nil && (kind == "0" || kind == "5") { // Windows, and its services
		return
	}
	user, host := sdk.Clip(logs.User.Value(e), longest), sdk.Clip(logs.Host.Value(e), longest)
	source := sdk.Clip(logs.Source.Value(e), longest)
	if source == "" || source == "127.0.0.1" || source == "::1" {
		source = localSource + user + when(host != "", " on "+host)
	}
	one := logon{
		e.Time().UnixNano(), e.Place.Number, l.number(e.Place.Path), l.number(user), l.number(host), kind == "10",
	}
	c := l.client(route{l.number(source), one.host})
	c.isTimeless = c.isTimeless || e.Time().IsZero()
	c.isChosen = c.isChosen || isChosen
	switch logs.Outcome.Value(e) {
	case logs.Success:
		c.successes += e.Repeats()
		l.noteSuccess(c, one)
		return
	case logs.Failure:
		l.count(&c.failures, e.Repeats(), one.user)
	default:
		l.count(&c.attempts, e.Repeats(), one.user)
	}
	c.span.Add(e.Time())
	for range min(e.Repeats(), guesses) {
		c.noteFailure(one)
	}
}

func (l *logons) count(t *tries, n int, users ...int32) {
	t.count += n
	for _, user := range users {
		if _, known := t.users[user]; known || l.texts[user] == "" {
			continue
		}
		if t.users == nil {
			t.users = map[int32]struct{}{}
		}
		t.users[user], l.bytes = struct{}{}, l.bytes+16
	}
}

func compareLogons(a, b logon) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.number, b.number))
}

func (c *client) noteFailure(one logon) {
	at, _ := slices.BinarySearchFunc(c.earliest, one, compareLogons)
	if at < guesses {
		c.earliest = slices.Insert(c.earliest[:min(len(c.earliest), guesses-1)], at, one)
	}
}

// noteSuccess drops one that cannot be the first after the failures, whatever is read later.
func (l *logons) noteSuccess(c *client, one logon) {
	if n := len(c.entries); n > 0 && len(c.earliest) == guesses {
		last := c.entries[n-1]
		if compareLogons(last, c.earliest[guesses-1]) > 0 && compareLogons(one, last) >= 0 {
			return
		}
	}
	const logonBytes = 48
	c.entries, l.bytes = append(c.entries, one), l.bytes+logonBytes
}

// failed returns the client's failures. A server that takes only keys logs none, but does log the attempts.
func (c *client) failed() tries {
	if c.failures.count == 0 {
		return c.attempts
	}
	return c.failures
}

func (c *client) isGuessing() bool { return c.failed().count >= guesses || len(c.failed().users) >= 3 }

// gotIn returns the first success after the client's fifth failure, or else after its first.
// So a password that was mistyped a week before an attack does not hide how the attack ended.
func (c *client) gotIn() (first logon, found bool) {
	if len(c.earliest) == 0 {
		return first, false
	}
	if c.isTimeless && len(c.entries) > 0 { // it may have come after
		return slices.MinFunc(c.entries, compareLogons), true
	}
	if len(c.earliest) == guesses {
		first, found = c.firstAfter(c.earliest[guesses-1])
	}
	if !found {
		first, found = c.firstAfter(c.earliest[0])
	}
	return first, found
}

func (c *client) firstAfter(failure logon) (first logon, found bool) {
	for _, one := range c.entries {
		if compareLogons(one, failure) > 0 && (!found || compareLogons(one, first) < 0) {
			first, found = one, true
		}
	}
	return first, found
}

// Encode implements sweep.Tally.
func (l *logons) Encode(w *wire.Writer) {
	w.Texts(l.texts)
	w.Int(len(l.clients))
	for r, c := range l.clients {
		w.Int(int(r.source))
		w.Int(int(r.host))
		w.Bool(c.isTimeless)
		w.Int(c.successes)
		for _, t := range []tries{c.failures, c.attempts} {
			w.Int(t.count)
			w.Int(len(t.users))
			for user := range t.users {
				w.Int(int(user))
			}
		}
		c.span.Encode(w)
		encodeLogons(w, c.earliest)
		encodeLogons(w, c.entries)
	}
}

func encodeLogons(w *wire.Writer, all []logon) {
	w.Int(len(all))
	for _, one := range all {
		for _, n := range []int64{one.time, one.number, int64(one.path), int64(one.user), int64(one.host)} {
			w.Int64(n)
		}
		w.Bool(one.byRemoteDesktop)
	}
}

// Merge implements sweep.Tally.
func (l *logons) Merge(r *wire.Reader, linesBefore int64) {
	var own []int32
	for _, text := range r.Texts() {
		own = append(own, l.number(text))
	}
	decode := func() logon {
		return logon{r.Int64(), linesBefore + r.Int64(), own[r.Int()], own[r.Int()], own[r.Int()], r.Bool()}
	}
	for range r.Int() {
		c := l.client(route{own[r.Int()], own[r.Int()]})
		c.isTimeless = r.Bool() || c.isTimeless
		c.successes += r.Int()
		for _, t := range []*tries{&c.failures, &c.attempts} {
			l.count(t, r.Int())
			for range r.Int() {
				l.count(t, 0, own[r.Int()])
			}
		}
		c.span.Merge(record.DecodeSpan(r))
		for range r.Int() {
			c.noteFailure(decode())
		}
		for range r.Int() {
			l.noteSuccess(c, decode())
		}
	}
}
