package main

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	accessMask = "AccessMask"
	fullAccess = "full access"
)

// objectRights names the low bits of an access mask, from the lowest, for each type of object.
var objectRights = map[string][]string{
	"File": {"read", "write", "append", "read extended attributes", "write extended attributes", "execute",
		"delete child", "read attributes", "write attributes"},
	"Key": {"query value", "set value", "create subkey", "list subkeys", "notify", "create link"},
	"Process": {"terminate", "create thread", "set session", "change memory layout", "read memory", "write memory",
		"duplicate handle", "create process", "set quota", "set information", "query information", "suspend",
		"query limited information", "set limited information"},
	"DS": {"create child", "delete child", "list children", "validated write", "read property", "write property",
		"delete tree", "list object", "control access"},
}

// standardRights names the bits from 16 on, which mean the same for every object.
var standardRights = []string{16: "delete", "read control", "write DACL", "write owner", "synchronize",
	24: "access the SACL", "maximum allowed", 28: "all", "execute all", "write all", "read all"}

// rightsIn says what an access mask allows on a type of object. Bits that it does not know stay a number.
func rightsIn(objectType, mask string) string {
	const everyProcessRight = 0x1fffff
	bits, err := strconv.ParseUint(mask, 0, 32)
	switch {
	case err != nil:
		return ""
	case objectType == "Process" && bits == everyProcessRight:
		return fullAccess
	}
	var rights []string
	for _, names := range [][]string{objectRights[objectType], standardRights} {
		for bit, name := range names {
			if name != "" && bits>>bit&1 != 0 {
				rights, bits = append(rights, name), bits&^(1<<bit)
			}
		}
	}
	if bits != 0 && len(rights) > 0 {
		rights = append(rights, "0x"+strconv.FormatUint(bits, 16))
	}
	return strings.Join(rights, ", ")
}

// directoryGUIDs has the rights and classes of Active Directory that attacks use.
var directoryGUIDs = map[string]string{
	"1131f6aa-9c07-11d1-f79f-00c04fc2dcd2": "replicate directory changes",
	"1131f6ab-9c07-11d1-f79f-00c04fc2dcd2": "synchronize replication",
	"1131f6ac-9c07-11d1-f79f-00c04fc2dcd2": "manage replication topology",
	"1131f6ad-9c07-11d1-f79f-00c04fc2dcd2": "replicate all directory changes, passwords too, as DCSync does",
	"89e95b76-444d-4c62-991a-0facbeda640c": "replicate directory changes in the filtered set",
	"9923a32a-3607-11d2-b9be-0000f87a36b2": "add a replica to the domain",
	"00299570-246d-11d0-a768-00aa006e0529": "reset password",
	"ab721a53-1e2f-11d0-9819-00aa0040529b": "change password",
	"bf9679c0-0de6-11d0-a285-00aa003049e2": "member",
	"f3a64788-5306-11d1-a9c5-0000f80367c1": "service principal name",
	"5b47d60f-6090-40b2-9f37-2a4de88f3063": "key credential link",
	"19195a5b-6da0-11d0-afd3-00c04fd930c9": "domain",
	"bf967aba-0de6-11d0-a285-00aa003049e2": "user",
	"bf967a86-0de6-11d0-a285-00aa003049e2": "computer",
	"bf967a9c-0de6-11d0-a285-00aa003049e2": "group",
}

var codeInList = regexp.MustCompile(`%%\d+|\{[\dA-Fa-f-]{36}\}`)

// explainList writes a list of %% codes and GUIDs on one line, each with its meaning.
func explainList(value string) string {
	return codeInList.ReplaceAllStringFunc(strings.Join(strings.Fields(value), " "), func(code string) string {
		if number, isMessage := strings.CutPrefix(code, "%%"); isMessage {
			return beside(code, messages[number])
		}
		return beside(code, directoryGUIDs[strings.ToLower(strings.Trim(code, "{}"))])
	})
}
