package ioc

import "unicode/utf8"

// MaxNameParts bounds the work that is done for each word of a line.
const MaxNameParts = 16

// NameParts says what a Finder's FileNameParts must be for it to find a file's name: one more than
// the spaces and other signs in it. It is zero for a path, and for another name that cannot be found.
func NameParts(name string) int {
	parts := 1
	for i := range len(name) {
		switch b := name[i]; {
		case endsFileName(b):
			return 0
		case !isInWord(b):
			parts++
		}
	}
	if name == "" || parts > MaxNameParts {
		return 0
	}
	return parts
}

func isInWord(b byte) bool     { return classes[b]&word != 0 || b >= utf8.RuneSelf }
func endsFileName(b byte) bool { return b == '/' || b == '\\' || b == '"' || b < ' ' }

// fileNames records the names that could end with the word line[start:end], whose bytes are of the classes seen.
// A word with no extension counts only at the end of a path or between quotes, since it may be any word.
func (f *Finder) fileNames(start, end int, seen uint8) {
	line := f.line
	if seen&letter == 0 || seen&dot == 0 && (start == 0 || !endsFileName(line[start-1])) {
		return
	}
	for line[end-1] == '.' { // the end of a sentence
		end--
	}
	const longest = 255
	for parts := 0; parts < f.FileNameParts; parts++ {
		for start > 0 && end-start <= longest && isInWord(line[start-1]) {
			start--
		}
		if end-start > longest {
			return
		}
		f.add(FileName, line[start:end])
		if start == 0 || endsFileName(line[start-1]) {
			return
		}
		start--
	}
}
