package main

import (
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

type sessionTotals struct {
	Ref string `json:"ref"`
	// Session says what ties the records together.
	Session string `json:"session"`
	Matched int    `json:"matched"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Files   int    `json:"files"`
}

// session lists the records of a record's logon session, oldest first.
func (p *pivot) session(e *logs.Entry) (sdk.Text, error) {
	t := sessionTotals{Ref: p.from.Ref()}
	format, host := e.Format.Name, logs.Host.Value(e)
	var member record.Predicate
	var err error
	switch {
	case e.Windows != nil:
		member, t.Session = windowsSession(e)
	case e.Format == logs.Syslog || e.Format == logs.Journald:
		member, t.Session, err = p.unixSession(e)
	default:
		member, t.Session = sharedField(e)
	}
	if err != nil {
		return nil, err
	}
	if member == nil {
		return nil, sdk.Errorf(sdk.Invalid, "this record names no session; call %s",
			sdk.CallOf("show_event", "ref", t.Ref, "view", "around"))
	}
	// One of Zeek's connections runs through several logs, and only some of them name a host.
	p.Scope = record.And{record.Func(func(r record.Record) bool {
		e := entryOf(r)
		return e.Format.Name == format && (e.Format == logs.Zeek || isSameHost(logs.Host.Value(e), host))
	}), member}
	if err := p.pivotPass(p.pass()); err != nil {
		return nil, err
	}
	t.Session = sdk.Clip(t.Session, 300)
	t.Matched, t.From, t.To, t.Files = p.Matched, sdk.Stamp(p.Span.First), sdk.Stamp(p.Span.Last), p.covered.Files
	s := &sheet{query: p.query}
	names := s.lay(t, []column{eventColumn, s.dataColumn()}, min(p.Rows.Len(), longList))
	return p.Table(p.result, p, t, names, func(r record.Record, _ record.Hit) sdk.Row { return s.row(r.(*event)) })
}

// isSameHost takes PC and pc.example.com for one machine, since its logs may have both.
func isSameHost(a, b string) bool {
	shortA, _, _ := strings.Cut(a, ".")
	shortB, _, _ := strings.Cut(b, ".")
	return strings.EqualFold(a, b) || strings.EqualFold(shortA, b) || strings.EqualFold(a, shortB)
}

// logonIDs are the fields that name a Windows session. An event's own is the first that it has.
var (
	logonIDs = record.ParseFields("TargetLogonId,LogonId,SubjectLogonId")
	linkedID = record.Named("TargetLinkedLogonId")
)

func windowsSession(e *logs.Entry) (_ record.Predicate, words string) {
	isID := func(id string) bool { return id != "" && id != "0x0" && id != "-" }
	at := slices.IndexFunc(logonIDs, func(f *record.Field) bool { return isID(f.Value(e)) })
	// The subject of a failed logon is Windows itself.
	if at < 0 || e.IsLogon() && logs.Outcome.Value(e) != logs.Success {
		return nil, ""
	}
	ids := []string{logonIDs[at].Value(e)}
	// An administrator's logon makes two sessions, of which one is elevated.
	if linked := linkedID.Value(e); isID(linked) {
		ids = append(ids, linked)
	}
	var member record.Or
	for _, f := range logonIDs {
		member = append(member, record.Is(f, ids...))
	}
	return member, "logon id " + strings.Join(ids, " or ") + "; after a restart, Windows may use an id again"
}

// sharedField ties a record to those with the same value in the first of its format's session fields.
func sharedField(e *logs.Entry) (_ record.Predicate, words string) {
	for _, f := range e.Format.Session {
		if value := f.Value(e); value != "" && value != "4294967295" && value != "unset" {
			return record.Is(f, value), f.Name + " " + value
		}
	}
	return nil, ""
}

var pidField, messageField = record.Named("pid"), record.Named("message")

// unixSession has the lines of the record's process, and what its user did until that process closed the session.
func (p *pivot) unixSession(e *logs.Entry) (_ record.Predicate, words string, err error) {
	start, pid, user, host := e.Time(), pidField.Value(e), logs.User.Value(e), logs.Host.Value(e)
	isLogon := logs.Outcome.Value(e) == logs.Success
	if pid == "" && user == "" {
		return nil, "", nil
	}
	end, err := p.closingTime(start, pid, host)
	var member record.Or
	if pid != "" {
		const handshake = 5 * time.Minute
		span := record.Period{Since: start.Add(-handshake), Until: end.Add(time.Minute)}
		member, words = append(member, record.And{span, record.Is(pidField, pid)}), "process "+pid
	}
	if isLogon {
		member = append(member, record.And{record.Period{Since: start, Until: end}, record.Is(logs.User, user)})
		words += when(pid != "", ", and ") + "any line about " + user + " until " + sdk.Stamp(end)
	}
	return member, words, err
}

// closingTime returns when a process closed its session, by the record's own file, or else a day after the start.
func (p *pivot) closingTime(start time.Time, pid, host string) (time.Time, error) {
	data, err := sdk.Once(func() ([]byte, error) {
		end, isClosed := start.Add(24*time.Hour), false
		reader := *p.reader
		_, err := reader.ReadFiles(new(sdk.Result), logs.Pass{Path: p.from.Path, Visit: func(e *logs.Entry) {
			isOwn := pid != "" && pidField.Value(e) == pid && logs.Host.Value(e) == host && !e.Time().Before(start)
			if isOwn && !isClosed && strings.Contains(messageField.Value(e), "session closed") {
				end, isClosed = e.Time(), true
			}
		}})
		var w wire.Writer
		w.Time(end)
		return w.Data, err
	})
	if err != nil {
		return start, err
	}
	return (&wire.Reader{Data: data}).Time(), nil
}
