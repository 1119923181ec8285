package library

import (
	"bytes"
	"strings"
)

// The externals are those that public rules expect from the scanners LOKI and THOR.
func init() {
	external := func(name string, get func(*File) string) {
		define(name, Text, Free, func(f *File, _ []Value) Value { return String(get(f)) })
	}
	external("filepath", func(f *File) string { return f.Path })
	external("filename", (*File).name)
	external("extension", (*File).extension)
	external("filetype", (*File).Type)
	external("owner", func(f *File) string {
		f.Doubt = "a file's owner is not known here"
		return ""
	})
}

func (f *File) name() string { return f.Path[strings.LastIndexByte(f.Path, '/')+1:] }

// extension is in lower case, with its dot.
func (f *File) extension() string {
	name := f.name()
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return Lower(name[dot:])
	}
	return ""
}

var fileTypes = []struct{ name, magic string }{
	{"EXE", "MZ"}, {"ELF", "\x7fELF"}, {"MDMP", "MDMP"}, {"PDF", "%PDF"}, {"RTF", `{\rt`}, {"GIF", "GIF8"},
	{"MACH-O", "\xfe\xed\xfa\xce"}, {"MACH-O", "\xfe\xed\xfa\xcf"},
	{"MACH-O", "\xce\xfa\xed\xfe"}, {"MACH-O", "\xcf\xfa\xed\xfe"},
	{"PNG", "\x89PNG"}, {"JPEG", "\xff\xd8\xff"}, {"ZIP", "PK\x03\x04"}, {"RAR", "Rar!"}, {"GZIP", "\x1f\x8b"},
	{"7Z", "7z\xbc\xaf"}, {"CAB", "MSCF"}, {"OLE", "\xd0\xcf\x11\xe0"}, {"LNK", "L\x00\x00\x00\x01\x14\x02\x00"},
	{"XZ", "\xfd7zXZ\x00"}, {"ZSTD", "\x28\xb5\x2f\xfd"}, {"BZIP2", "BZh"},
	{"PHP", "<?php"}, {"JSP", "<%@ page"}, {"ASP", "<%@ Page"}, {"ASP", "<%@ Language"}, {"BATCH", "@echo off"},
	{"Python", "#!/usr/bin/python"}, {"Python", "#!/usr/bin/env python"},
}

// Type names a file by its first bytes.
func (f *File) Type() string {
	for _, t := range fileTypes {
		if bytes.HasPrefix(f.Head, []byte(t.magic)) {
			return t.name
		}
	}
	return "UNKNOWN"
}

// Lower changes the case of ASCII letters, and leaves every other byte as it is.
func Lower(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		lower[i] = lowerByte(b)
	}
	return string(lower)
}

func lowerByte(b byte) byte {
	if b-'A' < 26 {
		return b | 0x20
	}
	return b
}

func equalFold(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if lowerByte(a[i]) != lowerByte(b[i]) {
			return false
		}
	}
	return true
}
