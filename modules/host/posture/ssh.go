package posture

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// An sshSetting is a line of sshd's configuration.
type sshSetting struct {
	keyword, value, file string
	// conditional marks one inside a Match block.
	conditional bool
}

type sshConfig []sshSetting

func (e evidence) sshConfig() (config sshConfig) {
	for line := range strings.Lines(e["sshd_config"].Text) {
		if f := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(f) == 4 {
			config = append(config, sshSetting{f[0], strings.ToLower(f[1]), f[2], f[3] != ""})
		}
	}
	return config
}

// general is the value for connections that no Match block covers. sshd takes the first that it reads.
func (c sshConfig) general(keyword, byDefault string) sshSetting {
	for _, s := range c {
		if s.keyword == strings.ToLower(keyword) && !s.conditional {
			return s
		}
	}
	return sshSetting{value: byDefault}
}

// allows returns the evidence that a setting is yes, for all connections or for some. It is empty if there is none.
func (c sshConfig) allows(keyword, byDefault string) string {
	switch s := c.general(keyword, byDefault); {
	case s.value == "yes" && s.file == "":
		return keyword + " is yes by default"
	case s.value == "yes":
		return keyword + " yes in " + s.file
	}
	for _, s := range c {
		if s.keyword == strings.ToLower(keyword) && s.conditional && s.value == "yes" {
			return keyword + " yes in a Match block of " + s.file
		}
	}
	return ""
}

// listens reports whether a listener is sshd's. Its process may be hidden, or be the init system that starts it.
func (c sshConfig) listens(l sdk.Listener) bool {
	port := strconv.Itoa(l.Port)
	named := slices.ContainsFunc(c, func(s sshSetting) bool { return s.keyword == "port" && s.value == port })
	return strings.HasPrefix(l.Process, "sshd") || named || port == c.general("Port", "22").value
}

// SSH says whether an SSH server can be reached from the network, and what is weak in its settings.
func SSH(info sdk.HostInfo) (sdk.Protection, []Risk) {
	found := evidence(info.Evidence)
	config := found.sshConfig()
	listening := slices.ContainsFunc(info.Exposed, config.listens)
	idle := !listening && info.Exposed != nil
	if why := found.failure("sshd_config"); why != "" {
		if idle {
			return off("no SSH server listens on the network"), nil
		}
		return unknown("the server's settings could not be read: %s", why), nil
	}
	risks := config.risks(idle)
	switch {
	case idle:
		return off("a server is set up, but does not listen on the network"), risks
	case !listening:
		return unknown("a server is set up, and the listeners could not be read"), risks
	}
	return on("PermitRootLogin %s, PasswordAuthentication %s",
		config.general("PermitRootLogin", "prohibit-password").value,
		config.general("PasswordAuthentication", "yes").value), risks
}

// risks of a server that is idle are low, and do not include what it would allow by default.
func (c sshConfig) risks(idle bool) (risks []Risk) {
	// Every list of methods that starts with a key makes a password alone useless.
	methods := strings.Fields(c.general("AuthenticationMethods", "any").value)
	needsKey := !slices.ContainsFunc(methods, func(list string) bool { return !strings.Contains(list, "publickey") })
	passwordsByDefault := "yes"
	if idle {
		passwordsByDefault = "no"
	}
	passwords := !needsKey && c.allows("PasswordAuthentication", "yes") != ""
	rootSeverity := Low
	if passwords {
		rootSeverity = High
	}
	for _, check := range []struct {
		applies            bool
		keyword, byDefault string
		severity           Severity
		risk               string
	}{
		{passwords, "PermitEmptyPasswords", "no", High, "SSH lets in accounts that have no password"},
		{true, "PermitRootLogin", "no", rootSeverity, "SSH lets root log in"},
		{passwords, "PasswordAuthentication", passwordsByDefault, Medium,
			"SSH accepts passwords, which can be guessed"},
	} {
		risk := Risk{check.severity, check.risk, c.allows(check.keyword, check.byDefault), ""}
		if !check.applies || risk.Evidence == "" {
			continue
		}
		risk.Fix = "once you can log in with a key, set " + check.keyword + " no and reload sshd"
		if idle {
			risk.Severity = Low
			risk.Evidence += "; sshd is not listening now"
		}
		risks = append(risks, risk)
	}
	return risks
}
