package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// kind is a type of file.
type kind struct {
	name string
	// magic lists what the file may have at offset, with | between.
	offset     int
	magic      string
	extensions string
	parse      func(p *program, file io.ReaderAt, size int64) error
}

const (
	programExtensions = "exe dll sys scr cpl ocx drv efi com mui pyd node winmd ax acm tsp xll pif rll tlb msstyles"
	scriptExtensions  = "bat cmd ps1 vbs vbe js jse wsf hta sh py"
	textExtensions    = scriptExtensions + " txt log csv tsv json md xml html htm svg ini cfg conf yaml yml toml eml reg"
)

var (
	peKind     = kind{name: "Windows program (PE)", extensions: programExtensions, parse: parsePE}
	dosKind    = kind{name: "DOS program, or a Windows one without its PE header", extensions: "exe com dll drv fon"}
	javaKind   = kind{name: "Java class", extensions: "class"}
	textKind   = kind{name: "text", extensions: textExtensions}
	emptyKind  = kind{name: "empty"}
	binaryKind = kind{name: "binary data of no known type"}
)

var kinds = []kind{
	{"ELF program", 0, "\x7fELF", "elf so o ko bin out run node axf debug appimage", parseELF},
	{"Mach-O program", 0, "\xfe\xed\xfa\xce|\xfe\xed\xfa\xcf|\xce\xfa\xed\xfe|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe", "dylib bundle so o node bin", parseMachO},
	{"Windows shortcut", 0, "L\x00\x00\x00\x01\x14\x02\x00", "lnk", nil},
	{"OLE container (old Office document, installer or Outlook message)", 0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "doc xls ppt dot xlt xla msi msp mst msg pub vsd", nil},
	{"ZIP archive (or an Office document, JAR or app package)", 0, "PK\x03\x04|PK\x05\x06", "zip docx docm dotx dotm xlsx xlsm xlsb xlam pptx pptm odt ods odp jar war apk ipa epub whl nupkg vsix xpi appx msix", nil},
	{"PDF document", 0, "%PDF-", "pdf", nil},
	{"RTF document", 0, `{\rt`, "rtf", nil},
	{"OneNote section", 0, "\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d", "one", nil},
	{"compiled HTML help", 0, "ITSF\x03", "chm", nil},
	{"gzip archive", 0, "\x1f\x8b\x08", "gz tgz svgz", nil},
	{"bzip2 archive", 4, "1AY&SY", "bz2 tbz2", nil},
	{"xz archive", 0, "\xfd7zXZ\x00", "xz txz", nil},
	{"Zstandard archive", 0, "\x28\xb5\x2f\xfd", "zst", nil},
	{"7-Zip archive", 0, "7z\xbc\xaf\x27\x1c", "7z", nil},
	{"RAR archive", 0, "Rar!\x1a\x07", "rar", nil},
	{"cabinet archive", 0, "MSCF\x00", "cab msu", nil},
	{"tar archive", 257, "ustar\x00|ustar  \x00", "tar ova", nil},
	{"ar archive or Debian package", 0, "!<arch>\n", "a lib deb", nil},
	{"RPM package", 0, "\xed\xab\xee\xdb", "rpm", nil},
	{"disc image", 0x8001, "CD001\x01|BEA01\x01", "iso img", nil},
	{"virtual disk", 0, "vhdxfile|conectix", "vhd vhdx", nil},
	{"PNG image", 0, "\x89PNG\r\n\x1a\n", "png", nil},
	{"JPEG image", 0, "\xff\xd8\xff", "jpg jpeg jfif", nil},
	{"GIF image", 0, "GIF87a|GIF89a", "gif", nil},
	{"WebP image", 8, "WEBPVP8", "webp", nil},
	{"WAV or AVI media", 8, "WAVEfmt |AVI LIST", "wav avi", nil},
	{"MP4 media", 3, "\x14ftyp|\x18ftyp|\x1cftyp|\x20ftyp|\x24ftyp", "mp4 m4a m4v mov heic avif", nil},
	{"Windows event log", 0, "ElfFile\x00", "evtx", nil},
	{"Windows registry hive", 0, "regf", "hve hiv", nil},
	{"Windows memory dump", 0, "MDMP\x93\xa7|PAGEDU", "dmp mdmp", nil},
	{"packet capture", 0, "\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\x4d\x3c\xb2\xa1|\n\r\r\n", "pcap pcapng cap", nil},
	{"SQLite database", 0, "SQLite format 3\x00", "sqlite sqlite3", nil},
	{"WebAssembly module", 0, "\x00asm", "wasm", nil},
	{"Android bytecode", 0, "dex\n0", "dex", nil},
	{"script", 0, "#!/|#! /", scriptExtensions, nil},
}

// headSize reaches the furthest magic.
const headSize = 0x8010

// kindOf identifies a file by its first bytes.
func kindOf(file io.ReaderAt) (kind, error) {
	head := make([]byte, headSize)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return kind{}, err
	}
	return identify(head[:n], file), nil
}

func identify(head []byte, file io.ReaderAt) kind {
	if len(head) >= 0x40 && bytes.HasPrefix(head, []byte("MZ")) {
		var signature [4]byte
		if n, _ := file.ReadAt(signature[:], int64(le.Uint32(head[0x3c:]))); n == 4 && string(signature[:]) == "PE\x00\x00" {
			return peKind
		}
		if !isText(head) {
			return dosKind
		}
	}
	// Java shares the magic of a universal binary, but no version of it is as
	// low as a count of architectures.
	if len(head) >= 8 && bytes.HasPrefix(head, []byte("\xca\xfe\xba\xbe")) && binary.BigEndian.Uint32(head[4:]) >= 45 {
		return javaKind
	}
	for _, k := range kinds {
		for magic := range strings.SplitSeq(k.magic, "|") {
			if bytes.HasPrefix(head[min(k.offset, len(head)):], []byte(magic)) {
				return k
			}
		}
	}
	switch {
	case len(head) == 0:
		return emptyKind
	case isText(head):
		return textKind
	}
	return binaryKind
}

func isText(head []byte) bool {
	isControl := func(b byte) bool { return b < '\a' || b > '\r' && b < 0x1a }
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) || !slices.ContainsFunc(head, isControl)
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// judgeName says whether a name's extension fits the content, and lists its tricks.
func judgeName(name string, k kind) (verdict string, signs []string) {
	name = strings.ToLower(name)
	extension := strings.TrimPrefix(path.Ext(name), ".")
	inner := strings.TrimPrefix(path.Ext(strings.TrimRight(strings.TrimSuffix(name, path.Ext(name)), " _.\u00a0")), ".")
	if listed("exe scr com pif lnk bat cmd vbs js hta wsf", extension) && listed("pdf doc docx xls xlsx ppt pptx rtf txt jpg jpeg png mp4 zip", inner) {
		signs = append(signs, fmt.Sprintf("double extension: it runs as .%s but is named to look like .%s", extension, inner))
	}
	if strings.ContainsAny(name, "\u202e\u202b\u2067") {
		signs = append(signs, "the name has a right-to-left control character, which disguises its extension")
	}

	claims := func(other kind) bool { return listed(other.extensions, extension) }
	switch {
	case extension == "":
		return "none", signs
	case claims(k):
		return "matches", signs
	case k.name == emptyKind.name:
		return "cannot tell", signs
	case k.name == peKind.name, k.name == dosKind.name:
	case listed("bin out run debug img cap lib one pub a o dot com", extension): // these promise nothing
		return "cannot tell", signs
	case claims(textKind) && k.extensions != scriptExtensions, claims(peKind), slices.ContainsFunc(kinds, claims):
	default:
		return "cannot tell", signs
	}
	return mismatch, append(signs, fmt.Sprintf("named .%.20s, but the content is: %s", extension, k.name))
}
