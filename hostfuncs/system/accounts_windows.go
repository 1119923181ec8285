package system

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/winapi"
)

// localAccounts lists this machine's users, and those of a domain's users and groups that are its administrators.
func (m *machine) localAccounts() (abi.Accounts, error) {
	users, err := winapi.Users()
	if err != nil {
		return abi.Accounts{}, err
	}
	var rows []abi.Account
	for _, user := range users {
		rows = append(rows, abi.Account{Name: user.Name, ID: user.SID, Disabled: user.Disabled})
	}
	admins, err := winapi.Administrators()
	if err != nil || len(admins) == 0 { // the group can never be empty
		m.gap(fmt.Sprint("the members of Administrators: ", cmp.Or(err, errors.New("Windows listed none"))))
	}
	for _, sid := range admins {
		i := slices.IndexFunc(rows, func(a abi.Account) bool { return a.ID == sid })
		if i < 0 {
			i, rows = len(rows), append(rows, abi.Account{Name: m.account(sid), ID: sid})
		}
		rows[i].Groups = []string{"Administrators"}
	}
	return abi.Accounts{Rows: rows, Gaps: m.sentences()}, nil
}
