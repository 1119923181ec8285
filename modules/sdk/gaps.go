package sdk

import (
	"slices"
	"strconv"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/wire"
)

// Gaps is what a result does not speak for. "Could not check" must never read as
// "nothing found", so every gap goes here. The zero value is ready.
type Gaps struct {
	stops, others []string
	kinds         []*kindOfGap
	coverage      Coverage
}

type kindOfGap struct {
	noun, reason string
	count        int
	named        []string
}

// These open a gap that leaves the totals short.
const incomplete, notChecked = "INCOMPLETE: ", "NOT CHECKED: "

// Add notes a gap in one sentence. A repeat is dropped.
func (g *Gaps) Add(sentence string) { g.others = appendNew(g.others, sentence) }

// Incomplete notes why the work stopped short, and what to do about it.
func (g *Gaps) Incomplete(why string) { g.stops = appendNew(g.stops, incomplete+why) }

// NotChecked notes a whole part of the job that was not done, and what to do about it. It is as grave as Incomplete.
func (g *Gaps) NotChecked(what string) { g.stops = appendNew(g.stops, notChecked+what) }

func appendNew(sentences []string, sentence string) []string {
	const most = 1000
	if len(sentences) >= most || slices.Contains(sentences, sentence) {
		return sentences
	}
	return append(sentences, sentence)
}

// Item notes one of possibly many things, such as a path, that read together as "2 <noun>s <reason>: a, b".
func (g *Gaps) Item(noun, reason, item string) {
	const room = 250
	k := g.kind(noun, reason)
	k.count++
	if len(strings.Join(k.named, ", ")) < room {
		k.named = append(k.named, Clip(item, room))
	}
}

func (g *Gaps) kind(noun, reason string) *kindOfGap {
	at := slices.IndexFunc(g.kinds, func(k *kindOfGap) bool { return k.noun == noun && k.reason == reason })
	if at < 0 {
		at = len(g.kinds)
		g.kinds = append(g.kinds, &kindOfGap{noun: noun, reason: reason})
	}
	return g.kinds[at]
}

// Skip notes what a walk or a scan left out.
func (g *Gaps) Skip(c Coverage) { g.coverage.Add(c) }

// Unreadable notes a file that could not be read, or not to its end.
func (g *Gaps) Unreadable(path string, err error) {
	problem := AsError(err).Message
	if !strings.Contains(problem, path) {
		problem = path + ": " + problem
	}
	g.Skip(Coverage{Unreadable: 1, Problems: []string{problem}})
}

// Sentences returns the gaps, the gravest first, in no more than half a page.
func (g *Gaps) Sentences() []string {
	all := slices.Clone(g.stops)
	if g.coverage.TimedOut {
		all = append(all, timedOut(g.coverage.Reached))
	}
	g.Skip(current.unread)
	all = append(all, misread(g.coverage.Misread)...)
	if archives := g.coverage.Archives; len(archives) > 0 {
		all = append(all, "archives not entered: "+named(archives, len(archives))+
			"; give one as path, or unpack it if it is inside another")
	}
	all = append(all, skipped(g.coverage)...)
	for _, k := range g.kinds {
		all = append(all, k.sentence())
	}
	all = append(all, g.others...)

	const longest = 400
	room := limits.ResultBytes / 2
	for i := range all {
		all[i] = Clip(all[i], longest)
		room -= len(all[i])
		if room < 0 && i > 0 {
			return append(all[:i], "and "+Count(len(all)-i, "more gap"))
		}
	}
	return all
}

// TellGaps is a verdict's sentence on the gravest gaps and those with items. With none it is empty.
func (g *Gaps) TellGaps() string {
	var gaps []string
	for _, stop := range g.stops {
		gaps = append(gaps, strings.TrimPrefix(stop, notChecked))
	}
	for _, k := range g.kinds {
		gaps = append(gaps, k.sentence())
	}
	if len(gaps) == 0 {
		return ""
	}
	return "Still unknown: " + Some(len(gaps), VerdictRoom(), func(i int) string { return gaps[i] })
}

func (k *kindOfGap) sentence() string {
	sentence := Count(k.count, k.noun) + " " + k.reason + ": " + strings.Join(k.named, ", ")
	if rest := k.count - len(k.named); rest > 0 {
		sentence += " and " + strconv.Itoa(rest) + " more"
	}
	return sentence
}

func timedOut(reached string) string {
	if reached != "" {
		reached = ", at " + Clip(reached, 200)
	}
	return incomplete + "stopped at the time limit" + reached +
		", so there may be more; ask for one folder or file at a time"
}

// misread has a sentence for each encoding that is worth trying.
func misread(files []abi.Misread) (sentences []string) {
	for _, file := range files {
		var paths []string
		for _, other := range files {
			if other.Try == file.Try {
				paths = append(paths, other.Path)
			}
		}
		sentences = appendNew(sentences,
			"some text in "+named(paths, len(files))+" is in another encoding, and was misread: try encoding="+file.Try)
	}
	return sentences
}

// named joins some paths of a list that has `listed` in all, and so may have been cut short.
func named(paths []string, listed int) string {
	const room = 280
	text := Clip(strings.Join(paths[:min(len(paths), abi.MaxNamed)], ", "), room)
	if listed > abi.MaxNamed {
		text += " and more"
	}
	return text
}

func skipped(c Coverage) (sentences []string) {
	if unreadable := c.Unreadable - c.OnlineOnly; unreadable > 0 {
		problems := Clip(strings.Join(c.Problems, "; "), 300)
		sentences = append(sentences, incomplete+Count(unreadable, "unreadable path")+" ("+problems+")")
	}
	var parts []string
	for _, kind := range []struct {
		n    int
		noun string
	}{
		{c.Binary, "binary file"}, {c.Withheld, "withheld credential file"}, {c.OnlineOnly, "online-only file"},
		{c.Protected, "protected path"}, {c.VCS, "version-control folder"}, {c.Links, "link"},
		{c.Special, "special file"}, {c.Excluded, "excluded path"},
	} {
		if kind.n > 0 {
			parts = append(parts, Count(kind.n, kind.noun))
		}
	}
	if len(parts) > 0 {
		sentences = append(sentences, "skipped "+strings.Join(parts, ", "))
	}
	return sentences
}

// Encode writes the gaps of a part, for Merge.
func (g *Gaps) Encode(w *wire.Writer) {
	w.Texts(g.stops)
	w.Texts(g.others)
	w.Int(len(g.kinds))
	for _, k := range g.kinds {
		w.Text(k.noun)
		w.Text(k.reason)
		w.Texts(k.named)
		w.Int(k.count - len(k.named))
	}
	g.Skip(current.unread)
	coverage, _ := link.Encode(&g.coverage) // strings and numbers always encode
	w.Bytes(coverage)
}

// Merge adds the gaps of a part.
func (g *Gaps) Merge(r *wire.Reader) {
	for _, sentence := range r.Texts() {
		g.stops = appendNew(g.stops, sentence)
	}
	for _, sentence := range r.Texts() {
		g.Add(sentence)
	}
	for range r.Int() {
		noun, reason := r.Text(), r.Text()
		for _, item := range r.Texts() {
			g.Item(noun, reason, item)
		}
		g.kind(noun, reason).count += r.Int()
	}
	var coverage Coverage
	_ = link.Decode(r.Bytes(), &coverage) // Encode wrote it
	g.Skip(coverage)
}
