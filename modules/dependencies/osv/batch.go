package osv

import (
	"bytes"
	"encoding/json"
	"slices"

	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// Data says how many advisories an ecosystem has, and how fresh they are.
type Data struct {
	Advisories int
	Modified   string // the latest date in any of them, as YYYY-MM-DD; empty if they carry none
	Saved      string // the date of the newest file that holds one with no date of its own
}

// A Summary is what some advisories come to, whichever packages are installed. The zero value is ready.
type Summary struct {
	// Skipped has the paths that were not read at all, which every audit must say.
	Skipped sdk.Gaps
	data    [len(Ecosystems)]Data
	// faults is indexed by the Set of ecosystems that they concern.
	faults [All + 1]sdk.Gaps
}

// Data describes one ecosystem's advisories.
func (s *Summary) Data(e Ecosystem) *Data { return &s.data[slices.Index(Ecosystems[:], e)] }

// Fault notes that a file of advisories for some ecosystems could not be used.
func (s *Summary) Fault(concerning Set, source string, err error) {
	NoteFault(&s.faults[concerning], source+": "+err.Error())
}

// Report adds to gaps all that concerns any of some ecosystems.
func (s *Summary) Report(installed Set, gaps *sdk.Gaps) {
	for concerning := range All + 1 {
		if concerning&installed != 0 {
			var w wire.Writer
			s.faults[concerning].Encode(&w)
			gaps.Merge(&wire.Reader{Data: w.Data})
		}
	}
	for _, sentence := range s.Skipped.Sentences() {
		gaps.Add(sentence + ", among the advisories")
	}
}

func (s *Summary) encode(w *wire.Writer) {
	s.Skipped.Encode(w)
	for _, data := range s.data {
		w.Int(data.Advisories)
		w.Text(data.Modified)
		w.Text(data.Saved)
	}
	for i := range s.faults {
		s.faults[i].Encode(w)
	}
}

func (s *Summary) merge(r *wire.Reader) {
	s.Skipped.Merge(r)
	for i := range s.data {
		data := &s.data[i]
		data.Advisories += r.Int()
		data.Modified = max(data.Modified, r.Text())
		data.Saved = max(data.Saved, r.Text())
	}
	for i := range s.faults {
		s.faults[i].Merge(r)
	}
}

// NoteFault notes a file of advisories that could not be used, or not all of it. Fault is its name and the cause.
func NoteFault(gaps *sdk.Gaps, fault string) {
	gaps.Item("file", "of advisories NOT CHECKED in full", fault)
}

// A Batch turns some advisories into a piece of the index. The zero value is ready.
type Batch struct {
	Summary
	records wire.Writer
	rows    []row
}

// Add takes the text of a file, in JSON or YAML. Saved gives the file's date. If the text is damaged
// and does not say which ecosystems it is about, it is taken to concern those in presumed.
func (b *Batch) Add(source string, text []byte, presumed Set, saved func() string) {
	var skim Skim
	skim.Add(text)
	b.count(&skim, saved)
	var concerning Set
	for _, ecosystem := range skim.ecosystems {
		concerning |= ecosystem.Set()
	}
	if skim.mayHideAdvisory() || !skim.IsAdvisory() && isBrokenJSON(text) {
		concerning |= presumed
	}
	if concerning == 0 {
		return
	}
	a, err := decode(text)
	if err != nil {
		b.Fault(concerning, source, err)
	} else if a.Withdrawn == "" {
		b.addRecord(recordOf(source, a))
	}
}

func isBrokenJSON(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && !json.Valid(text)
}

func (b *Batch) count(s *Skim, saved func() string) {
	// An advisory about several ecosystems is in the download for each of
	// them, so it is no sign that the others' data is here.
	if len(s.ecosystems) != 1 || s.ecosystems[0].Set() == 0 {
		return
	}
	data := b.Data(s.ecosystems[0])
	data.Advisories++
	data.Modified = max(data.Modified, s.modified)
	if data.Modified == "" {
		data.Saved = max(data.Saved, saved())
	}
}

func (b *Batch) addRecord(r indexRecord) {
	start := len(b.records.Data)
	r.encode(&b.records)
	for _, t := range r.targets {
		b.rows = append(b.rows, row{t.key(), span{uint32(start), uint32(len(b.records.Data) - start)}})
	}
}

// Encode returns the batch in the form that IndexWriter.Add takes.
func (b *Batch) Encode() []byte {
	var w wire.Writer
	b.encode(&w)
	w.Bytes(b.records.Data)
	w.Bytes(encodeRows(b.rows))
	return w.Data
}
