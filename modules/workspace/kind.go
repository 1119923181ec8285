package main

import (
	"slices"
	"strings"

	"cordon/modules/sdk"
)

var (
	testFolders = []string{"test", "tests", "__tests__", "testdata", "spec", "e2e"}
	docsFolders = []string{"doc", "docs"}
)

// A counter counts files by kind. Files come folder by folder, so it remembers
// what it made of the last one.
type counter struct {
	sdk.FileCounts
	folder          string
	inTests, inDocs bool
}

// add counts one file. The path is relative to the workspace, so a project that
// itself lies under tests/ is not all tests.
func (c *counter) add(path string) {
	slash := strings.LastIndexByte(path, '/')
	folder, name := path[:slash+1], path[slash+1:]
	if folder != c.folder {
		c.folder, c.inTests, c.inDocs = folder, under(folder, isTestFolder), under(folder, isDocsFolder)
	}
	stem, extension := name, ""
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		stem, extension = name[:dot], strings.ToLower(name[dot+1:])
	}
	code := isCode(extension)
	switch {
	case isProse(stem, extension):
		c.Docs++
	case code && isTestName(stem), c.inTests:
		c.Test++
	case code:
		c.Source++
	case c.inDocs:
		c.Docs++
	default:
		c.Other++
	}
}

func isCode(extension string) bool {
	switch extension {
	case "asm", "bash", "bat", "c", "cc", "cjs", "clj", "cmd", "cpp", "cs", "css", "cts", "cu", "cxx", "dart", "elm", "erl",
		"ex", "exs", "f90", "fs", "go", "groovy", "h", "hh", "hpp", "hs", "htm", "html", "java", "jl", "js", "jsx", "kt", "kts",
		"less", "lua", "m", "mjs", "ml", "mli", "mm", "mts", "nim", "php", "pl", "pm", "proto", "ps1", "psm1", "py", "pyi",
		"pyw", "pyx", "r", "rb", "rs", "s", "scala", "scss", "sh", "sol", "sql", "svelte", "swift", "tf", "ts", "tsx", "vb",
		"vue", "zig", "zsh":
		return true
	}
	return false
}

func isProse(stem, extension string) bool {
	switch extension {
	case "md", "markdown", "mdx", "rst", "adoc":
		return true
	case "txt":
		// These two are instructions for build tools.
		return !strings.HasPrefix(stem, "requirements") && stem != "CMakeLists"
	case "":
		return slices.Contains([]string{"readme", "license", "licence", "copying", "changelog", "notice", "authors"}, strings.ToLower(stem))
	}
	return false
}

// isTestName needs a break before the word, so that contest.py and latest.go are source.
func isTestName(stem string) bool {
	if strings.HasSuffix(stem, "Test") || strings.HasSuffix(stem, "Tests") {
		return true
	}
	stem = strings.ToLower(stem)
	switch word := stem[strings.LastIndexAny(stem, "._-")+1:]; word {
	case "test", "tests", "conftest":
		return true
	case "spec":
		return word != stem
	}
	return strings.HasPrefix(stem, "test_")
}

// isTestFolder also knows .NET's test projects, such as Shop.Tests.
func isTestFolder(name string) bool {
	return slices.Contains(testFolders, name) || strings.HasSuffix(name, ".tests")
}

func isDocsFolder(name string) bool { return slices.Contains(docsFolders, name) }

func under(folders string, is func(name string) bool) bool {
	for name := range strings.SplitSeq(strings.ToLower(folders), "/") {
		if is(name) {
			return true
		}
	}
	return false
}
