package logs

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// headBytes of a file's text decide its format.
const headBytes = 64 << 10

// A file is an open text log, and how to read it.
type file struct {
	*sdk.File
	clock clock
	layout
}

// A layout says how to read one file.
type layout struct {
	format *Format
	// parse fills an entry from the text of one record.
	parse func(text string, e *Entry) parsed
	// cutter, if set, cuts the text into records from an offset on. Otherwise each line is one.
	cutter    func(offset int64) sweep.Cutter
	numbering numbering
	// divisible, if set, reports whether reading can start in the middle of the file. Where records are
	// numbered by line, it also promises that each is one line.
	divisible func() bool
	// seek, if set, readies parse for a line that does not follow the last one that it saw.
	seek func(offset int64) error
	// isGuess says that the head held no whole record.
	isGuess bool
}

// parsed is what a piece of text turned out to be.
type parsed int

const (
	isBroken parsed = iota
	isRecord
	isHeader
)

func recordIf(sound bool) parsed {
	if sound {
		return isRecord
	}
	return isBroken
}

// A numbering says what the N of a ref is.
type numbering int

const (
	byLine numbering = iota
	byPosition
	byRecordID
)

func always() bool { return true }

// A sniffer returns the layout of a file that opens with head, and whether it is of that kind at all.
type sniffer func(f *file, head string) (layout, bool)

var sniffers = []sniffer{
	sniffEventXML, sniffJSON, sniffDirectives, sniffAuditd, sniffSyslog, sniffWeb, sniffWebErrors, sniffCSV,
}

// sniff finds out how to read a file.
func sniff(opened *sdk.File, zone *time.Location) (*file, error) {
	f := &file{File: opened}
	for _, size := range []int{headBytes, sweep.MaxLine} {
		head, err := f.text(0, size)
		// What is damaged is reported when reading gets there.
		if sdk.CodeOf(err) == sdk.Timeout {
			return nil, err
		}
		f.clock = clock{zone: zone, latest: latestTime(opened), sample: func() string { return head + f.tail() }}
		f.settleOn(f.layoutOf(head))
		if !f.isGuess || !isCut(head) {
			break
		}
	}
	return f, nil
}

func (f *file) layoutOf(head string) layout {
	for _, try := range sniffers {
		if found, ok := try(f, head); ok {
			return found
		}
	}
	return plainText(f)
}

// isCut reports whether a head fills what was read, and so may end within a record.
func isCut(head string) bool { return len(head) == headBytes || len(head) == sweep.MaxLine }

var block []byte

// text returns some of the file's text. The end of the file is no error.
func (f *file) text(offset int64, length int) (string, error) {
	block = slices.Grow(block[:0], length)
	n, err := f.ReadAt(block[:length], offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(block[:n]), err
}

// settleOn forgets what was assumed of times while other layouts were tried.
func (f *file) settleOn(found layout) {
	f.layout, f.clock.assumed = found, assumed{}
	if found.format.utc {
		f.clock.zone = time.UTC
	}
}

var rotationDate = regexp.MustCompile(`[-._](20\d\d)-?(\d\d)-?(\d\d)(?:[-._][^/]*)?$`)

// latestTime is when a log ended at the latest: at the date that rotation put in its name, or else at its
// last change. Two days more allow for any zone.
func latestTime(f *sdk.File) time.Time {
	end := f.Modified
	if m := rotationDate.FindStringSubmatch(f.Path); m != nil {
		if named, err := time.Parse("20060102", m[1]+m[2]+m[3]); err == nil {
			end = named
		}
	}
	// An archive may keep no time at all.
	if end.Year() <= 1980 {
		end = time.Now()
	}
	return end.Add(48 * time.Hour)
}

// sampleLines returns the first lines that are neither blank nor indented by a tab, without one that the head
// cut short.
func sampleLines(head string) (lines []string) {
	const most = 24
	for line := range strings.Lines(head) {
		isPart := isCut(head) && !strings.HasSuffix(line, "\n") && len(lines) > 0
		isContinuation := strings.HasPrefix(line, "\t") && len(lines) > 0
		line = record.TrimLine([]byte(line))
		if line != "" && !isPart && !isContinuation {
			lines = append(lines, line)
		}
		if len(lines) == most {
			break
		}
	}
	return lines
}

// fitsMost returns a layout of lines, and whether at least half of the first lines parse by it.
func fitsMost(head string, l layout) (layout, bool) {
	var e Entry
	var counts [isHeader + 1]int
	for _, line := range sampleLines(head) {
		e.reset(record.Place{}, l.format)
		counts[l.parse(line, &e)]++
	}
	return l, counts[isRecord] > 0 && counts[isRecord] >= counts[isBroken]
}

// tail returns the last lines of a file, unless they are in its head or costly to reach.
func (f *file) tail() string {
	if f.Decoded || f.Size <= headBytes {
		return ""
	}
	text, _ := f.text(f.Size-headBytes, headBytes) // it is only a sample
	return text[max(strings.IndexByte(text, '\n'), 0):]
}
