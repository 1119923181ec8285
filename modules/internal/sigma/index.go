package sigma

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"time"

	"cordon/modules/sdk/wire"
)

// An index is the length of its header in a word, the header, and a body. The body has a word for where each
// rule's About starts and one for where the last ends, then those, and then the sections.

// chunks are bytes that follow one another, and are too many to copy into one place.
type chunks [][]byte

func (c chunks) len() (bytes int) {
	for _, chunk := range c {
		bytes += len(chunk)
	}
	return bytes
}

// addSized adds what a wire.Reader takes as one Bytes.
func (c *chunks) addSized(content ...[]byte) {
	var size wire.Writer
	size.Int(chunks(content).len())
	*c = append(append(*c, size.Data), content...)
}

// Write writes a ruleset's index. The same rules give the same bytes.
func (rs *Ruleset) Write(out io.Writer) error { return rs.write(out, false) }

// WriteCompact is Write for an index that is used once. It leaves each automaton to be built if a log needs it.
func (rs *Ruleset) WriteCompact(out io.Writer) error { return rs.write(out, true) }

func (rs *Ruleset) write(out io.Writer, compact bool) error {
	body := wire.Writer{Data: make([]byte, 4*(len(rs.Rules)+1))}
	for i := range rs.Rules {
		words(body.Data).set(uint32(i), uint32(len(body.Data)))
		rs.Rules[i].encode(&body)
	}
	words(body.Data).set(uint32(len(rs.Rules)), uint32(len(body.Data)))

	var header wire.Writer
	header.Int(len(rs.Rules))
	header.Int(rs.Unwritten)
	header.Time(rs.Updated)
	header.Int(len(rs.Refused))
	for _, refusal := range rs.Refused {
		header.Text(refusal.ID)
		header.Text(refusal.Name)
		header.Text(refusal.Reason)
	}
	rs.writeCorrelations(&header)
	sections := rs.writeSections(&header, len(body.Data), compact)

	var start words
	start.add(uint32(len(header.Data)))
	for _, chunk := range append(chunks{start, header.Data, body.Data}, sections...) {
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (rs *Ruleset) writeCorrelations(header *wire.Writer) {
	var all wire.Writer
	for number, rule := range rs.Rules {
		if rule.Correlation != nil {
			all.Int(number)
			all.Bool(rule.Silent)
			rule.Correlation.encode(&all)
		}
	}
	header.Bytes(all.Data)
}

// writeSections lists the sections in the header, as they will lie from an offset of the body on.
func (rs *Ruleset) writeSections(header *wire.Writer, offset int, compact bool) (all chunks) {
	var sources []Logsource
	numbers := map[Logsource][]int{}
	for number, rule := range rs.Rules {
		if rule.Condition == nil {
			continue
		}
		if numbers[rule.Logsource] == nil {
			sources = append(sources, rule.Logsource)
		}
		numbers[rule.Logsource] = append(numbers[rule.Logsource], number)
	}
	for _, source := range sources {
		b := sectionBuilder{fieldNumber: map[string]uint32{}}
		for _, number := range numbers[source] {
			b.add(number, &rs.Rules[number])
		}
		source.encode(header)
		header.Int(len(numbers[source]))
		section := b.encode(compact)
		header.Int(offset)
		offset += section.len()
		header.Int(offset)
		all = append(all, section...)
	}
	return all
}

// A Set is an open index. Its rules are numbered from 0, as in the Ruleset.
type Set struct {
	// Len counts the rules, and Unwritten is the Ruleset's.
	Len, Unwritten int
	Refused        []Refusal
	Updated        time.Time

	body         io.ReaderAt
	sections     []sectionPlace
	correlations []byte
}

// A sectionPlace is what the header says of a section.
type sectionPlace struct {
	source          Logsource
	rules, from, to int
}

// Open reads the header of an index.
func Open(index io.ReaderAt) (*Set, error) {
	start, err := readRange(index, 0, 4)
	if err != nil {
		return nil, err
	}
	bodyAt := 4 + int(binary.LittleEndian.Uint32(start))
	header, err := readRange(index, 4, bodyAt)
	if err != nil {
		return nil, err
	}
	r := &wire.Reader{Data: header}
	s := &Set{Len: r.Int(), Unwritten: r.Int(), Updated: r.Time()}
	s.body = io.NewSectionReader(index, int64(bodyAt), math.MaxUint32)
	for range r.Int() {
		s.Refused = append(s.Refused, Refusal{r.Text(), r.Text(), r.Text()})
	}
	s.correlations = r.Bytes()
	for len(r.Data) > 0 {
		s.sections = append(s.sections, sectionPlace{decodeLogsource(r), r.Int(), r.Int(), r.Int()})
	}
	return s, nil
}

func readRange(from io.ReaderAt, start, end int) ([]byte, error) {
	data := make([]byte, end-start)
	if n, err := from.ReadAt(data, int64(start)); n < len(data) {
		return nil, fmt.Errorf("the rules' index cannot be read: %w", err)
	}
	return data, nil
}

// About describes the rules from one number up to, but without, another.
func (s *Set) About(from, to int) ([]About, error) {
	starts, err := readRange(s.body, 4*from, 4*(to+1))
	if err != nil {
		return nil, err
	}
	data, err := readRange(s.body, int(words(starts).at(0)), int(words(starts).at(uint32(to-from))))
	if err != nil {
		return nil, err
	}
	r, all := &wire.Reader{Data: data}, make([]About, to-from)
	for i := range all {
		all[i] = About{
			ID: r.Text(), Title: r.Text(), Description: r.Text(), Author: r.Text(), Level: Level(r.Int()),
			Tactics: r.Texts(), Techniques: r.Texts(), FalsePositives: r.Texts(), Logsource: decodeLogsource(r),
		}
	}
	return all, nil
}

func (a *About) encode(w *wire.Writer) {
	for _, text := range []string{a.ID, a.Title, a.Description, a.Author} {
		w.Text(text)
	}
	w.Int(int(a.Level))
	w.Texts(a.Tactics)
	w.Texts(a.Techniques)
	w.Texts(a.FalsePositives)
	a.Logsource.encode(w)
}

func (l Logsource) encode(w *wire.Writer) {
	w.Text(l.Product)
	w.Text(l.Category)
	w.Text(l.Service)
}

func decodeLogsource(r *wire.Reader) Logsource { return Logsource{r.Text(), r.Text(), r.Text()} }

func (c *Correlation) encode(w *wire.Writer) {
	w.Text(string(c.Type))
	w.Texts(c.GroupBy)
	w.Text(c.Field)
	w.Int64(int64(c.Timespan))
	w.Int(len(c.Bounds))
	for _, bound := range c.Bounds {
		w.Text(bound.Relation)
		w.Int64(int64(math.Float64bits(bound.Number)))
	}
	w.Int(len(c.Inputs))
	for _, input := range c.Inputs {
		w.Int(input.Rule)
		w.Int(len(input.Aliases))
		for _, alias := range input.Aliases {
			w.Text(alias.Name)
			w.Text(alias.Field)
		}
	}
}

// decodeCorrelation adds firstRule to the numbers of the inputs.
func decodeCorrelation(r *wire.Reader, firstRule int) *Correlation {
	c := &Correlation{
		Type: CorrelationType(r.Text()), GroupBy: r.Texts(), Field: r.Text(), Timespan: time.Duration(r.Int64()),
	}
	for range r.Int() {
		c.Bounds = append(c.Bounds, Bound{r.Text(), math.Float64frombits(uint64(r.Int64()))})
	}
	for range r.Int() {
		input := Input{Rule: firstRule + r.Int()}
		for range r.Int() {
			input.Aliases = append(input.Aliases, Alias{r.Text(), r.Text()})
		}
		c.Inputs = append(c.Inputs, input)
	}
	return c
}
