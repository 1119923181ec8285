package main

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
)

// A process is what a record says of one. Its id is Sysmon's GUID, or a number that the system may use again.
type process struct {
	record.Hit
	id, parent string
	// image and parentImage, where a log gives them, tell two processes with one number apart.
	image, parentImage string
	// isStart says that the record is of its creation. Any other names only the process.
	isStart bool
}

var (
	parentImageField = record.Named("ParentImage")
	auditSyscall     = record.Is(record.Named("type"), "SYSCALL")
	// execve and execveat: by name, on x86-64, and on arm64.
	auditExec = record.Or{
		record.Is(record.Named("SYSCALL"), "execve", "execveat"),
		record.Is(record.Named("syscall"), "execve", "execveat"),
		record.And{record.Is(record.Named("arch"), "c000003e"), record.Is(record.Named("syscall"), "59", "322")},
		record.And{record.Is(record.Named("arch"), "c00000b7"), record.Is(record.Named("syscall"), "221", "281")},
	}
)

// processOf returns the process that a record is about, if it names one.
func processOf(e *logs.Entry) (p process, found bool) {
	p.Hit = record.Hit{Place: e.Place, Time: e.Time()}
	value := func(name string) string { return strings.ToLower(strings.Trim(record.Named(name).Value(e), "{}")) }
	switch {
	case e.IsFrom(logs.Auditing, 4688):
		p.id, p.parent, p.isStart = value("NewProcessId"), value("ProcessId"), true
		p.image, p.parentImage = value("NewProcessName"), value("ParentProcessName")
	case e.Windows != nil && e.Windows.Provider == logs.Auditing:
		if value("ProcessName") != "" && !e.IsLogon() {
			p.id = value("ProcessId")
		}
	case e.Windows != nil:
		p.id = cmp.Or(value("ProcessGuid"), value("SourceProcessGuid"))
		p.parent, p.isStart = value("ParentProcessGuid"), e.IsFrom(logs.Sysmon, 1)
	case e.Format == logs.Auditd && auditSyscall.Holds(e):
		p.id, p.parent, p.isStart = value("pid"), value("ppid"), auditExec.Holds(e)
	}
	return p, p.id != ""
}

// starts gathers the creations of processes. It is a sweep.Tally.
type starts struct {
	all   []process
	bytes int
}

func (s *starts) add(p process) {
	const processBytes = 400
	s.all, s.bytes = append(s.all, p), s.bytes+processBytes+len(p.Text)+len(p.image)+len(p.parentImage)
}

// Encode implements sweep.Tally.
func (s *starts) Encode(w *wire.Writer) {
	w.Int(len(s.all))
	for _, p := range s.all {
		p.Encode(w)
		w.Texts([]string{p.id, p.parent, p.image, p.parentImage})
	}
}

// Merge implements sweep.Tally.
func (s *starts) Merge(r *wire.Reader, linesBefore int64) {
	for range r.Int() {
		hit, texts := record.DecodeHit(r, linesBefore), r.Texts()
		s.add(process{hit, texts[0], texts[1], texts[2], texts[3], true})
	}
}

// A family finds the relatives of a process.
type family struct{ byID, byParent map[string][]*process }

func newFamily(all []process) family {
	slices.SortStableFunc(all, func(a, b process) int { return a.Compare(&b.Hit) })
	f := family{map[string][]*process{}, map[string][]*process{}}
	for i := range all {
		p := &all[i]
		f.byID[p.id], f.byParent[p.parent] = append(f.byID[p.id], p), append(f.byParent[p.parent], p)
	}
	return f
}

// holder returns the process that had an id at some time, or nil. A GUID has one holder, whatever the clocks say.
func (f family) holder(id string, at time.Time) *process {
	all := f.byID[id]
	if len(all) > 0 && strings.Contains(id, "-") {
		return all[0]
	}
	after := sort.Search(len(all), func(i int) bool { return all[i].Time.After(at) })
	if after == 0 {
		return nil
	}
	return all[after-1]
}

func (f family) parentOf(child *process) *process {
	parent := f.holder(child.parent, child.Time)
	if parent == nil || parent == child || child.parentImage != "" && parent.image != child.parentImage {
		return nil
	}
	return parent
}

// A relative is a row of the tree. Its depth is negative for an ancestor.
type relative struct {
	record.Hit
	depth int
}

// tree lists the ancestors from the oldest, the process, and then its descendants, each followed by its own.
func (f family) tree(self *process) []relative {
	seen := map[*process]bool{self: true}
	var rows []relative
	for p := f.parentOf(self); p != nil && !seen[p]; p = f.parentOf(p) {
		seen[p], rows = true, append(rows, relative{p.Hit, -1 - len(rows)})
	}
	slices.Reverse(rows)
	type visit struct {
		*process
		depth int
	}
	for stack := []visit{{self, 0}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack, rows = stack[:len(stack)-1], append(rows, relative{top.Hit, top.depth})
		for _, child := range slices.Backward(f.byParent[top.id]) {
			parent := f.parentOf(child)
			if !seen[child] && (parent == top.process || parent == nil && !top.isStart) {
				seen[child], stack = true, append(stack, visit{child, top.depth + 1})
			}
		}
	}
	return rows
}

type treeTotals struct {
	Ref         string `json:"ref"`
	Host        string `json:"host,omitempty"`
	Ancestors   int    `json:"ancestors"`
	Descendants int    `json:"descendants"`
	// StartedBy is the parent of the first row, as that row's record names it.
	StartedBy string `json:"first_started_by,omitempty"`
}

// processTree lists the ancestors and descendants of a record's process.
func (p *pivot) processTree(e *logs.Entry) (sdk.Text, error) {
	self, found := processOf(e)
	if !found {
		return nil, sdk.Errorf(sdk.Invalid, "this record names no process. Start from one of Sysmon's, Security's "+
			"4688 or auditd's SYSCALL, or call %s", sdk.CallOf("show_event", "ref", p.from.Ref(), "view", "around"))
	}
	host, gathered := logs.Host.Value(e), new(starts)
	pass := p.pass()
	pass.Tallies, pass.Full = []sweep.Tally{gathered}, func() bool { return gathered.bytes > 80<<20 }
	pass.Visit = func(e *logs.Entry) {
		if e.Windows != nil && e.Windows.ID != 1 && e.Windows.ID != 4688 {
			return
		}
		if one, _ := processOf(e); one.isStart && isSameHost(logs.Host.Value(e), host) {
			gathered.add(one)
		}
	}
	if err := p.pivotPass(pass); err != nil {
		return nil, err
	}
	relatives := newFamily(gathered.all)
	start := relatives.holder(self.id, self.Time)
	if start == nil {
		start = &self
	}
	return p.treeTable(treeTotals{Ref: p.from.Ref(), Host: sdk.Clip(host, 200)}, relatives.tree(start))
}

func (p *pivot) treeTable(t treeTotals, rows []relative) (sdk.Text, error) {
	t.Ancestors = -rows[0].depth
	t.Descendants = len(rows) - 1 - t.Ancestors
	first, err := p.reader.LoadEntry(rows[0].Place)
	if err != nil {
		return nil, err
	}
	t.StartedBy = sdk.Clip(cmp.Or(record.Named("ParentCommandLine").Value(first), parentImageField.Value(first)), 300)
	p.result.Add("no record here has the start of what came before the first row")
	fields := record.ParseFields("Image,CommandLine,User")
	if first.Format == logs.Auditd {
		fields = record.ParseFields("exe,user,pid,serial")
	}
	var depth int
	s := &sheet{query: p.query}
	relation := column{"relation", func(*event, int) any { return relationAt(depth) }}
	names := s.lay(t, append([]column{relation}, s.fieldColumns(append(fields, flagField)...)...),
		min(len(rows), longList))
	hit := func(i int) record.Hit {
		depth = rows[i].depth
		return rows[i].Hit
	}
	return record.Table(p.result, p, t, names, len(rows), hit,
		func(r record.Record, _ record.Hit) sdk.Row { return s.row(r.(*event)) })
}

func relationAt(depth int) string {
	switch {
	case depth < -1:
		return "ancestor " + strconv.Itoa(-depth)
	case depth > 1:
		return "descendant " + strconv.Itoa(depth)
	}
	return []string{"parent", "this one", "child"}[depth+1]
}
