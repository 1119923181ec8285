package system

import (
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// users lists the accounts in /etc/passwd.
func (m *machine) users() (rows []abi.Account, _ error) {
	const name, password, uid, gid, shell = 0, 1, 2, 3, 6
	const groupID, members = 2, 3
	users, err := m.colonTable("/etc/passwd", shell)
	if err != nil {
		return nil, err
	}
	groups, err := m.colonTable("/etc/group", members)
	m.failed("/etc/group", err)
	shadow, err := m.colonTable("/etc/shadow", password)
	m.failed("whether accounts have a password: /etc/shadow", err)
	states := map[string]string{}
	for _, entry := range shadow {
		states[entry[name]] = passwordState(entry[password])
	}
	for _, user := range users {
		row := abi.Account{Name: user[name], ID: user[uid], Shell: user[shell], Password: states[user[name]]}
		if user[password] != "x" {
			row.Password = passwordState(user[password])
		}
		for _, group := range groups {
			if group[groupID] == user[gid] || slices.Contains(strings.Split(group[members], ","), row.Name) {
				row.Groups = append(row.Groups, group[name])
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// colonTable returns the lines of a file that have a field at the index last.
func (m *machine) colonTable(file string, last int) (entries [][]string, _ error) {
	const maxBytes = 16 << 20
	text, err := m.readUpTo(file, maxBytes)
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), ":")
		// A sign opens a reference to NIS, and not an account.
		if len(fields) > last && !strings.ContainsAny(line[:1], "#+-") {
			entries = append(entries, fields)
		}
	}
	return entries, err
}

// passwordState is all that leaves the host of a password's hash.
func passwordState(hash string) string {
	switch {
	case hash == "":
		return "empty"
	case hash[0] == '!' || hash[0] == '*':
		return "locked"
	}
	return "set"
}
