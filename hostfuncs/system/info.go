package system

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"cordon/hostfuncs/abi"
)

// info describes the machine. It fails in parts, each with its reason, never as a whole.
func (m *machine) info() abi.HostInfo {
	unjudged := abi.Protection{State: abi.StateUnknown, Detail: "the host gives evidence, for the module to judge"}
	info := abi.HostInfo{
		Platform: runtime.GOOS, Architecture: runtime.GOARCH, Evidence: map[string]abi.Evidence{},
		Firewall: unjudged, DiskEncryption: unjudged, SecureBoot: unjudged,
		Antivirus: unjudged, AccessControl: unjudged,
	}
	m.describe(&info)
	info.Evidence["sshd_config"] = evidence(m.sshSettings())
	var err error
	info.Hostname, err = os.Hostname()
	m.failed("hostname", err)

	listeners, err := m.listeners()
	if err = errors.Join(err, m.ctx.Err()); err != nil {
		m.gap("listeners: " + err.Error())
	} else {
		info.Exposed = []abi.Listener{}
		for _, l := range listeners {
			l.Executable = abi.Executable{}
			if l.Exposed {
				info.Exposed = append(info.Exposed, l)
			}
		}
	}
	info.Gaps = m.sentences()
	return info
}

// evidence is what a source gave, or why it gave nothing.
func evidence[Text string | []byte](text Text, err error) abi.Evidence {
	if err != nil {
		return abi.Evidence{Error: err.Error(), Missing: errors.Is(err, fs.ErrNotExist)}
	}
	return abi.Evidence{Text: string(text)}
}
