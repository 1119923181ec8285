package osv

import (
	"bytes"
	"encoding/json"
	"maps"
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
	data    map[Ecosystem]*Data
	// faults is keyed by the ecosystems that they concern.
	faults map[Set]*sdk.Gaps
}

// Data describes the advisories of one registry, or of one release of a distribution.
func (s *Summary) Data(e Ecosystem) *Data {
	if s.data == nil {
		s.data = map[Ecosystem]*Data{}
	}
	if s.data[e] == nil {
		s.data[e] = new(Data)
	}
	return s.data[e]
}

func (s *Summary) faultsOf(concerning Set) *sdk.Gaps {
	if s.faults == nil {
		s.faults = map[Set]*sdk.Gaps{}
	}
	if s.faults[concerning] == nil {
		s.faults[concerning] = new(sdk.Gaps)
	}
	return s.faults[concerning]
}

// Fault notes that a file of advisories for some ecosystems could not be used.
func (s *Summary) Fault(concerning Set, source string, err error) {
	NoteFault(s.faultsOf(concerning), source+": "+err.Error())
}

// Report adds to gaps all that concerns any of some ecosystems.
func (s *Summary) Report(installed Set, gaps *sdk.Gaps) {
	for _, concerning := range slices.Sorted(maps.Keys(s.faults)) {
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
	w.Int(len(s.data))
	for _, ecosystem := range slices.Sorted(maps.Keys(s.data)) {
		data := s.data[ecosystem]
		w.Text(string(ecosystem))
		w.Int(data.Advisories)
		w.Text(data.Modified)
		w.Text(data.Saved)
	}
	w.Int(len(s.faults))
	for _, concerning := range slices.Sorted(maps.Keys(s.faults)) {
		w.Int(int(concerning))
		s.faults[concerning].Encode(w)
	}
}

func (s *Summary) merge(r *wire.Reader) {
	s.Skipped.Merge(r)
	for range r.Int() {
		data := s.Data(Ecosystem(r.Text()))
		data.Advisories += r.Int()
		data.Modified = max(data.Modified, r.Text())
		data.Saved = max(data.Saved, r.Text())
	}
	for range r.Int() {
		s.faultsOf(Set(r.Int())).Merge(r)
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
	read := decode
	if concerning&registries == 0 {
		read = decodeDistribution
	}
	a, err := read(text)
	if err != nil {
		b.Fault(concerning, source, err)
	} else if a.Withdrawn == "" {
		b.addAdvisory(source, a)
	}
}

func isBrokenJSON(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && !json.Valid(text)
}

func (b *Batch) count(s *Skim, saved func() string) {
	// An advisory about several ecosystems is in the download for each of
	// them, so it is no sign that the others' data is here.
	if slices.ContainsFunc(s.ecosystems, func(e Ecosystem) bool { return e.Family() != s.ecosystems[0].Family() }) {
		return
	}
	for _, ecosystem := range s.ecosystems {
		// Nor is one about a whole distribution a sign that any release is covered.
		if ecosystem.Set() == 0 || ecosystem.IsDistribution() && ecosystem == ecosystem.Family() {
			continue
		}
		data := b.Data(ecosystem)
		data.Advisories++
		data.Modified = max(data.Modified, s.modified)
		if data.Modified == "" {
			data.Saved = max(data.Saved, saved())
		}
	}
}

func (b *Batch) addAdvisory(source string, a *advisory) {
	h := headingOf(source, a)
	headingAt := b.write(h.encode)
	for _, t := range targetsOf(a) {
		at := b.write(func(w *wire.Writer) { t.encode(w, headingAt) })
		b.rows = append(b.rows, row{t.key(), at})
	}
}

// write adds a record, and places it.
func (b *Batch) write(encode func(*wire.Writer)) span {
	start := len(b.records.Data)
	encode(&b.records)
	return span{uint32(start), uint32(len(b.records.Data) - start)}
}

// Encode returns the batch in the form that IndexWriter.Add takes.
func (b *Batch) Encode() []byte {
	var w wire.Writer
	b.encode(&w)
	w.Bytes(b.records.Data)
	w.Bytes(encodeRows(b.rows))
	return w.Data
}
