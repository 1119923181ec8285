package intel

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"unicode/utf8"

	"cordon/modules/internal/ioc"
)

// A key is what a listed value and the text that it covers have in common. Most keys are the value itself,
// since no two kinds are spelt alike. The others open with one of these bytes, as no such text does.
const (
	ipv4Tag = iota + 1
	ipv6Tag
	fileNameTag
)

func (v value) key() []byte {
	switch addr := v.network.Addr(); {
	case v.fileName:
		return appendFileNameKey(nil, []byte(v.text))
	case addr.Is4():
		key := ipv4Key(binary.BigEndian.Uint32(addr.AsSlice()), v.network.Bits())
		return binary.LittleEndian.AppendUint64(nil, key)
	case addr.Is6():
		return appendIPv6Key(nil, v.network)
	case v.kind == ioc.URL:
		return urlKey(ioc.ASCII(v.kind, []byte(v.text)))
	}
	return ioc.ASCII(v.kind, []byte(v.text))
}

func appendFileNameKey(key, name []byte) []byte {
	key = append(key, fileNameTag)
	for i, b := range name {
		if b >= utf8.RuneSelf || 'A' <= b && b <= 'Z' {
			return append(key, bytes.ToLower(name[i:])...)
		}
		key = append(key, b)
	}
	return key
}

// ipv4Key returns the eight bytes of a network's key as one little-endian word. An address is a network of one.
func ipv4Key(bits uint32, length int) uint64 {
	return uint64(bits)>>(uint(32-length)&63)<<16 | uint64(length)<<8 | ipv4Tag
}

func appendIPv6Key(key []byte, network netip.Prefix) []byte {
	addr := network.Masked().Addr().As16()
	return append(append(key, ipv6Tag, byte(network.Bits())), addr[:]...)
}

// urlKey leaves out the scheme, and all from the first comma or semicolon on: in a
// list or a log, that may as well be the next cell.
func urlKey(url []byte) []byte {
	if end := bytes.IndexAny(url, ",;"); end >= 0 {
		url = url[:end]
	}
	return url[bytes.IndexByte(url, ':')+1:]
}

// hashKey returns a hash that leaves offsetBits of a word free. It is stored, so it has no seed.
// Keys that collide cost a little time and memory, and never match each other.
func hashKey(key []byte) uint64 {
	var hash uint64
	for ; len(key) > 8; key = key[8:] {
		hash = mix(hash ^ binary.LittleEndian.Uint64(key))
	}
	for i, b := range key {
		hash ^= uint64(b) << (8 * i & 63)
	}
	return hashWord(hash)
}

// hashWord is hashKey for a key of eight bytes.
func hashWord(key uint64) uint64 { return mix(key) * golden >> offsetBits }

// golden is 2^64 divided by the golden ratio, the usual multiplier for hashing.
const golden = 0x9e3779b97f4a7c15

func mix(word uint64) uint64 {
	word *= golden
	return word ^ word>>32
}
