package oci

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"

	"cordon/runtime/wasm"
)

// moduleFile is where hyper-mcp's images keep a plug-in.
const moduleFile = "plugin.wasm"

// maxUnpackedBytes bounds all the layers together, once they are decompressed.
const maxUnpackedBytes = 512 << 20

// Publishers label layers in many ways, so a layer's kind is read from these bytes.
const (
	wasmMagic      = "\x00asm"
	gzipMagic      = "\x1f\x8b"
	zstdMagic      = "\x28\xb5\x2f\xfd"
	tarMagic       = "ustar"
	tarMagicOffset = 257
)

// An image is what the layers so far amount to. It is held in memory: no name in a layer reaches the disk.
type image struct {
	module        []byte
	unpackedBytes int64
}

// apply adds a layer: a module or a tar, either of which may be gzipped. Any other, such as a README, is passed over.
func (m *image) apply(blob []byte) error {
	var layer io.Reader = bytes.NewReader(blob)
	if bytes.HasPrefix(blob, []byte(zstdMagic)) {
		return errors.New("it is compressed with zstd, and only gzip is read")
	}
	if bytes.HasPrefix(blob, []byte(gzipMagic)) {
		unzipped, err := gzip.NewReader(layer)
		if err != nil {
			return err
		}
		layer = unzipped
	}
	limited := &io.LimitedReader{R: layer, N: maxUnpackedBytes + 1 - m.unpackedBytes}
	err := m.read(bufio.NewReader(limited))
	if limited.N == 0 {
		return fmt.Errorf("the layers unpack to more than %d MiB", maxUnpackedBytes>>20)
	}
	m.unpackedBytes = maxUnpackedBytes + 1 - limited.N
	return err
}

func (m *image) read(layer *bufio.Reader) error {
	start, err := layer.Peek(tarMagicOffset + len(tarMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case bytes.HasPrefix(start, []byte(wasmMagic)):
		if m.module != nil {
			return errors.New("it is a second module")
		}
		m.module, err = readModule(layer)
		return err
	case len(start) > tarMagicOffset && string(start[tarMagicOffset:]) == tarMagic:
		return m.readTar(tar.NewReader(layer))
	}
	return nil
}

// readTar replaces or deletes the module as a container runtime would, so that other tools show the same file.
func (m *image) readTar(archive *tar.Reader) error {
	found := false
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch path.Clean("/" + header.Name) {
		case "/.wh." + moduleFile, "/.wh..wh..opq": // whiteouts, which hide only what lower layers hold
			if !found {
				m.module = nil
			}
		case "/" + moduleFile:
			if found || header.Typeflag != tar.TypeReg {
				return errors.New("its /" + moduleFile + " is not one regular file")
			}
			found = true
			m.module, err = readModule(archive)
			if err != nil {
				return err
			}
		}
	}
}

func readModule(r io.Reader) ([]byte, error) {
	binary, err := io.ReadAll(io.LimitReader(r, wasm.MaxBytes+1))
	if len(binary) > wasm.MaxBytes {
		return nil, fmt.Errorf("the module is larger than %d MiB", wasm.MaxBytes>>20)
	}
	return binary, err
}
