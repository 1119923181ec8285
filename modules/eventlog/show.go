package main

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

type showArgs struct {
	Ref      string `json:"ref" help:"From a row, such as logs/auth.log#120"`
	View     string `json:"view" enum:"event,around,process_tree,session" default:"event"`
	Timezone string `json:"timezone,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
}

// A pivot is a query that starts from one record.
type pivot struct {
	*query
	// from is that record's place, and twins are those of any others that its ref names.
	from  record.Place
	twins []record.Place
}

func showEvent(a showArgs) (sdk.Text, error) {
	ref, err := logs.ParseRef(a.Ref)
	if err != nil {
		return nil, err
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	// The other views look through the record's folder, or its live channel.
	scope := args{Path: path.Dir(ref.Path), Sort: string(record.Oldest), Offset: a.Offset}
	scope.Timezone, scope.Encoding = a.Timezone, a.Encoding
	if channel, isLive := strings.CutPrefix(ref.Path, logs.ChannelPrefix); isLive {
		scope.Path, scope.Channel = "", channel
	}
	p := new(pivot)
	if p.query, err = newQuery(scope, result, newNames()); err != nil {
		return nil, err
	}
	if err := p.find(ref); err != nil {
		return nil, err
	}
	e, err := p.reader.LoadEntry(p.from)
	if err != nil {
		return nil, err
	}
	if len(p.twins) > 0 {
		result.Add(ref.Path + " has " + sdk.Count(1+len(p.twins), "event") + " with this id. The view event " +
			"shows them all, and the others start from the first")
	}
	switch a.View {
	case "around":
		return p.around(e)
	case "process_tree":
		return p.processTree(e)
	case "session":
		return p.session(e)
	}
	return p.whole(e)
}

// find looks for the record once, and not again in each part.
func (p *pivot) find(ref logs.Ref) error {
	data, err := sdk.Once(func() ([]byte, error) {
		var w wire.Writer
		found, err := p.reader.FindLive(ref)
		for _, at := range found {
			at.Encode(&w)
		}
		return w.Data, err
	})
	if err != nil {
		return err
	}
	r := &wire.Reader{Data: data}
	p.from = record.DecodePlace(r, 0)
	for len(r.Data) > 0 {
		p.twins = append(p.twins, record.DecodePlace(r, 0))
	}
	if p.args.Channel == "" {
		p.args.Path = path.Dir(p.from.Path)
	}
	return nil
}

// A heading leads each view.
type heading struct {
	Ref    string `json:"ref"`
	Time   string `json:"time,omitempty"`
	Format string `json:"format"`
	Event  string `json:"event,omitempty"`
	Host   string `json:"host,omitempty"`
	User   string `json:"user,omitempty"`
	Source string `json:"source,omitempty"`
	Flag   string `json:"flag,omitempty"`
	// Repeats is how often the log says that it happened, if more than once.
	Repeats int `json:"repeats,omitempty"`
}

func (p *pivot) headingOf(e *logs.Entry) heading {
	const longest = 120
	short := func(f *record.Field) string { return sdk.Clip(f.Value(e), longest) }
	h := heading{
		Ref: e.Place.Ref(), Time: sdk.Stamp(e.Time()), Format: e.Format.Name, Event: sdk.Clip(e.Kind(), longest),
		Host: short(logs.Host), User: short(logs.User), Source: short(logs.Source), Flag: flagField.Value(p.see(e)),
	}
	if e.Repeats() > 1 {
		h.Repeats = e.Repeats()
	}
	return h
}

// whole is the view of the record itself.
func (p *pivot) whole(e *logs.Entry) (sdk.Text, error) {
	h := p.headingOf(e)
	p.result.Next = p.nextView(e)
	p.reader.Assumptions(&p.result.Gaps)
	if parts := messageTotal.Value(e); parts != "" && parts != "1" {
		p.result.Add("this is one of " + sdk.Clip(parts, 10) + " parts of a script; query_event_log with " +
			"where=ScriptBlockId=... and sort=oldest lists the others")
	}
	rows := p.fieldRows(e)
	for _, at := range p.twins {
		twin, err := p.reader.LoadEntry(at)
		if err != nil {
			return nil, err
		}
		rows = append(append(rows, sdk.Row{"(another event with this id)", sdk.Stamp(twin.Time())}),
			p.fieldRows(twin)...)
	}
	return p.result.Table(h, []string{"field", "value"}, len(rows), func(i int) sdk.Row { return rows[i] })
}

var messageTotal = record.Named("MessageTotal")

func (p *pivot) nextView(e *logs.Entry) string {
	view := "around"
	if _, isProcess := processOf(e); isProcess {
		view = "process_tree"
	} else if e.IsLogon() && logs.Outcome.Value(e) == logs.Success {
		view = "session"
	}
	return p.callOf("show_event", "ref", e.Place.Ref(), "view", view)
}

// fieldRows has the short values first, then what is hidden in any of them, then the long ones, each in pieces.
func (p *pivot) fieldRows(e *logs.Entry) []sdk.Row {
	shown := p.see(e)
	fields := slices.Clone(e.Fields())
	if e.Windows != nil {
		fields = append(fields, e.Windows.System()...)
	}
	// A JSON string may take six times its bytes.
	piece := sdk.Limits().ResultBytes / 8
	var short, hidden, long []sdk.Row
	decoder := newDecoder(&p.result.Gaps)
	for _, f := range fields {
		name, value := sdk.Clip(f.Name, 200), f.Value
		if len(value) <= piece {
			short = append(short, sdk.Row{name, shown.show(f.Name, value)})
		} else {
			long = appendPieces(long, name, value, piece)
		}
		for _, found := range decoder.hiddenIn(value) {
			hidden = appendPieces(hidden, name+", decoded from "+found.how, found.text, piece)
		}
	}
	return slices.Concat(short, hidden, long)
}

// appendPieces cuts a value between characters, so that its rows join into it again.
func appendPieces(rows []sdk.Row, name, value string, size int) []sdk.Row {
	for n := 1; value != ""; n++ {
		end := min(size, len(value))
		for end < len(value) && end > size-utf8.UTFMax && !utf8.RuneStart(value[end]) {
			end--
		}
		isWhole := n == 1 && end == len(value)
		rows = append(rows, sdk.Row{cmp.Or(when(isWhole, name), name+" (part "+strconv.Itoa(n)+")"), value[:end]})
		value = value[end:]
	}
	return rows
}
