package executable

import (
	"debug/elf"
	"fmt"
	"io"
)

// OpenELF reads an ELF file's headers. Linux runs a program whatever its section table holds, so malware spoils
// it: such a file is opened with no sections.
func OpenELF(file io.ReaderAt) (f *elf.File, err error) {
	defer RecoverAs(&err)
	f, err = elf.NewFile(file)
	if err == nil {
		return f, nil
	}
	if f, retryErr := elf.NewFile(withoutSections{file}); retryErr == nil {
		return f, nil
	}
	return nil, err
}

// withoutSections reads an ELF file as if its header named no section table.
type withoutSections struct{ io.ReaderAt }

func (w withoutSections) ReadAt(b []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(b, offset)
	if offset == 0 && n >= 64 && elf.Class(b[elf.EI_CLASS]) == elf.ELFCLASS64 {
		clear(b[40:48])
		clear(b[58:64])
	} else if offset == 0 && n >= 52 {
		clear(b[32:36])
		clear(b[46:52])
	}
	return n, err
}

// RecoverAs is deferred around debug/elf and debug/macho, which say that they may panic on hostile input.
func RecoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is malformed (%v)", cause)
	}
}
