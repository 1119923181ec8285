package intel

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
	"strconv"
	"strings"

	"cordon/modules/internal/ioc"
)

// parseAddress also takes 001.002.003.004, as lists of ranges pad their addresses to sort them.
func parseAddress(text string) (netip.Addr, bool) {
	if text == "" || text[0] > '9' && !strings.Contains(text, ":") {
		return netip.Addr{}, false
	}
	if len(text) == len("001.002.003.004") && strings.Count(text, ".") == 3 {
		octets := strings.Split(text, ".")
		for i, octet := range octets {
			if len(octet) == 3 {
				octets[i] = strings.TrimLeft(octet[:2], "0") + octet[2:]
			}
		}
		text = strings.Join(octets, ".")
	}
	addr, err := netip.ParseAddr(text)
	return addr.Unmap().WithZone(""), err == nil
}

func addressValue(addr netip.Addr) value {
	addr = addr.Unmap().WithZone("")
	return value{text: addr.String(), network: netip.PrefixFrom(addr, addr.BitLen())}
}

func networkValue(network netip.Prefix) value {
	if network.IsSingleIP() {
		return addressValue(network.Addr())
	}
	return value{text: network.Masked().String(), network: network.Masked()}
}

// maskLength reads a netmask, or its inverse as Cisco writes one. Neither 0.0.0.0 nor a mask under /8 is taken for one.
func maskLength(text string) (int, bool) {
	addr, ok := parseAddress(text)
	if !ok || !addr.Is4() {
		return 0, false
	}
	mask := binary.BigEndian.Uint32(addr.AsSlice())
	if mask != 0 && mask>>24 == 0 {
		mask = ^mask
	}
	length := bits.OnesCount32(mask)
	return length, length >= 8 && bits.TrailingZeros32(mask) == 32-length
}

// maskedValue returns the network of an address and its netmask or prefix length.
func maskedValue(address, mask string) (value, bool) {
	addr, ok := parseAddress(address)
	if !ok {
		return value{}, false
	}
	length, isMask := maskLength(mask)
	if !isMask || !addr.Is4() {
		var err error
		if length, err = strconv.Atoi(mask); err != nil {
			return value{}, false
		}
	}
	network := netip.PrefixFrom(addr, length)
	return networkValue(network), network.IsValid()
}

// rangeValue returns the addresses from first to last, both included.
func rangeValue(first, last netip.Addr) (value, bool) {
	if !first.IsValid() || first.BitLen() != last.BitLen() || last.Less(first) {
		return value{}, false
	}
	if block := firstBlock(first, last); lastOf(block) == last {
		return networkValue(block), true
	}
	return value{text: first.String() + "-" + last.String(), network: firstBlock(first, last), last: last}, true
}

// firstBlock returns the largest network that starts at first and does not pass last.
func firstBlock(first, last netip.Addr) netip.Prefix {
	block := netip.PrefixFrom(first, first.BitLen())
	for block.Bits() > 0 {
		wider := netip.PrefixFrom(first, block.Bits()-1)
		if wider.Masked() != wider || last.Less(lastOf(wider)) {
			break
		}
		block = wider
	}
	return block
}

func lastOf(network netip.Prefix) netip.Addr {
	raw := network.Addr().AsSlice()
	for i := range raw {
		raw[i] |= 0xff >> max(network.Bits()-8*i, 0)
	}
	last, _ := netip.AddrFromSlice(raw) // it has an address's length
	return last
}

// blocks returns the networks that make up a range, each with the range's text. Any other value is its own block.
func (v value) blocks() []value {
	blocks := []value{v}
	for v.last.IsValid() && lastOf(v.network) != v.last {
		v.network = firstBlock(lastOf(v.network).Next(), v.last)
		blocks = append(blocks, v)
	}
	return blocks
}

// rangeSigns stand between the ends of a range.
var rangeSigns = []string{"-", "–", "—", "..", "~", " to "}

// parseNetwork reads a network or a range: 1.2.3.0/24, 1.2.3.0/255.255.255.0, 1.2.3.*, 1.2.3.4-1.2.3.9 or 1.2.3.4-9.
func parseNetwork(text string) (value, bool) {
	if text == "" || text[0] > '9' && !strings.Contains(text, ":") {
		return value{}, false
	}
	if address, mask, ok := strings.Cut(text, "/"); ok {
		return maskedValue(strings.TrimSpace(address), strings.TrimSpace(mask))
	}
	if fixed := strings.TrimRight(text, ".*"); strings.HasSuffix(text, ".*") {
		octets := strings.Count(fixed, ".") + 1
		return maskedValue(fixed+strings.Repeat(".0", max(4-octets, 1)), strconv.Itoa(8*octets))
	}
	for _, sign := range rangeSigns {
		start, end, found := strings.Cut(text, sign)
		if !found {
			continue
		}
		start, end = strings.TrimSpace(start), strings.TrimSpace(end)
		if isNumber(end) {
			end = start[:strings.LastIndexByte(start, '.')+1] + end
		}
		first, _ := parseAddress(start)
		last, _ := parseAddress(end)
		return rangeValue(first, last)
	}
	words := strings.Fields(text)
	if v, used := openingNetwork(words); used > 0 && used == len(words) {
		return v, true
	}
	return value{}, false
}

// openingNetwork reads a network or range that some words open with, as in "1.2.3.0 mask 255.255.255.0" or
// "1.2.3.4 - 1.2.3.9". It returns how many words that took, or zero.
func openingNetwork(words []string) (_ value, used int) {
	if len(words) < 2 {
		return value{}, 0
	}
	first, ok := parseAddress(ioc.Refang(words[0]))
	if !ok {
		return value{}, 0
	}
	joiner, second := "", words[1]
	if len(words) > 2 && !strings.ContainsAny(second, "0123456789") {
		joiner, second = strings.ToLower(second), words[2]
	}
	var v value
	switch _, isMask := maskLength(second); joiner {
	case "":
		v, ok = maskedValue(first.String(), second)
		if ok && isMask {
			return v, 2
		}
		return value{}, 0
	case "mask", "netmask", "/":
		v, ok = maskedValue(first.String(), second)
	case "-", "–", "—", "..", "~", "to":
		last, _ := parseAddress(ioc.Refang(second))
		v, ok = rangeValue(first, last)
	default:
		ok = false
	}
	if !ok {
		return value{}, 0
	}
	return v, 3
}

// pairAsRange judges two addresses that stand side by side. They are surely a range if they run from .0 to .255,
// or span a network of some size, and probably one if they rise within a /16.
func pairAsRange(a, b value) (_ value, ok, isSure bool) {
	if !a.network.IsSingleIP() || !b.network.IsSingleIP() || a.last.IsValid() || b.last.IsValid() || a == b {
		return value{}, false, false
	}
	first, last := a.network.Addr(), b.network.Addr()
	v, ok := rangeValue(first, last)
	if !ok {
		return value{}, false, false
	}
	isNetwork := !v.last.IsValid() && first.BitLen()-v.network.Bits() >= 3
	isSure = isNetwork || first.As16()[15] == 0 && last.As16()[15] == 0xff
	return v, isSure || netip.PrefixFrom(first, first.BitLen()/2).Contains(last), isSure
}
