package posture

import (
	"path"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// A User is an account, with what its groups and sudo's rules let it do.
type User struct {
	sdk.Account
	// Admin says how the user can get full rights. It is empty for one who cannot.
	Admin []string
	// Sudo is all, some or empty, by the commands that sudo allows.
	Sudo string
	// Risks have this user's name as their evidence.
	Risks []Risk
}

// adminGroups give full rights on most systems, some of them by way of a service that runs as root.
var adminGroups = []string{"Administrators", "admin", "sudo", "wheel", "docker", "lxd", "incus-admin"}

// Users judges each account. Whom sudo names, if not a local account or a group of one, gets a row too.
func Users(found sdk.Accounts) (users []User) {
	accounts := slices.Clone(found.Rows)
	for _, rule := range found.Sudoers {
		covered := slices.ContainsFunc(accounts, func(a sdk.Account) bool { return names(rule, a) })
		// Systems ship rules for these groups whether or not anyone is in them.
		if !covered && !slices.Contains([]string{"%sudo", "%wheel", "%admin"}, rule.Who) {
			accounts = append(accounts, sdk.Account{Name: rule.Who})
		}
	}
	for _, account := range accounts {
		users = append(users, judgeUser(account, found.Sudoers))
	}
	return users
}

func names(rule sdk.SudoRule, a sdk.Account) bool {
	group, isGroup := strings.CutPrefix(rule.Who, "%")
	return rule.Who == "ALL" || rule.Who == a.Name || rule.Who == "#"+a.ID ||
		isGroup && slices.Contains(a.Groups, group)
}

// CanLogIn reports that nothing known of the account keeps it from a shell. A locked password does not: keys work.
func (u User) CanLogIn() bool {
	return !u.Disabled && !slices.Contains([]string{"nologin", "false", "sync", "halt", "shutdown"}, path.Base(u.Shell))
}

func judgeUser(account sdk.Account, rules []sdk.SudoRule) User {
	u := User{Account: account}
	superuser := u.ID == "0"
	if superuser {
		u.Admin = append(u.Admin, "user id 0")
	}
	for _, group := range u.Groups {
		if slices.Contains(adminGroups, group) {
			u.Admin = append(u.Admin, "group "+group)
		}
	}
	// Of the rules that allow every command, sudo obeys the last.
	var full sdk.SudoRule
	for _, rule := range rules {
		switch {
		case superuser || !names(rule, account):
		case rule.AllCommands:
			full, u.Sudo = rule, "all"
		case u.Sudo == "":
			u.Sudo = "some"
		}
	}
	if full.AllCommands {
		u.Admin = append(u.Admin, "sudoers")
	}
	builtIn := func(rid string) bool {
		return strings.HasPrefix(u.ID, "S-1-5-21-") && strings.HasSuffix(u.ID, rid) && !u.Disabled
	}
	flag := func(applies bool, risk Risk) {
		if applies {
			u.Risks = append(u.Risks, risk)
		}
	}
	flag(superuser && u.Name != "root", Risk{
		High, "an account other than root has user id 0", u.Name,
		"find out who made it, then remove it or change its id",
	})
	flag(u.Password == "empty" && u.CanLogIn(), Risk{
		High, "an account has no password", u.Name, "set one with passwd, or lock it with passwd -l",
	})
	flag(full.NoPassword, Risk{
		Medium, "sudo allows every command without a password", u.Name + " in " + full.File,
		"remove NOPASSWD or !authenticate with visudo",
	})
	flag(builtIn("-501"), Risk{Medium, "the Guest account is enabled", u.Name, "run net user NAME /active:no"})
	flag(builtIn("-500"), Risk{
		Low, "the built-in Administrator is enabled", u.Name, "use another administrator, and disable this one",
	})
	return u
}

// AccountRisks returns one risk of each kind, whose evidence names the users that have it.
func AccountRisks(users []User) (risks []Risk) {
	evidence := map[string][]string{}
	for _, u := range users {
		for _, risk := range u.Risks {
			if evidence[risk.Risk] == nil {
				risks = append(risks, risk)
			}
			evidence[risk.Risk] = append(evidence[risk.Risk], risk.Evidence)
		}
	}
	for i := range risks {
		risks[i].Evidence = Some(evidence[risks[i].Risk])
	}
	return risks
}
