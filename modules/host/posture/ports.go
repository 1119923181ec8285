package posture

import (
	"cmp"
	"fmt"
	"slices"

	"cordon/modules/sdk"
)

// A sensitive port is one whose usual service lacks a password or encryption, or holds data.
var sensitiveTCP = map[int]string{
	21: "FTP", 23: "Telnet", 512: "rexec", 513: "rlogin", 514: "rsh", 1234: "LM Studio", 1433: "SQL Server",
	1521: "Oracle", 2375: "Docker", 2379: "etcd", 3306: "MySQL", 5432: "PostgreSQL", 5900: "VNC", 5984: "CouchDB",
	6000: "X11", 6379: "Redis", 9200: "Elasticsearch", 11211: "memcached", 11434: "Ollama", 27017: "MongoDB",
}

var sensitiveUDP = map[int]string{69: "TFTP", 161: "SNMP", 623: "IPMI", 11211: "memcached"}

// Exposure returns the risks of listeners that are not on loopback. Each is milder behind a firewall that is on,
// whose rules are not read. Clients hold UDP sockets too, so only the sensitive ones among those count.
func Exposure(info sdk.HostInfo, udp []sdk.Listener) (risks []Risk) {
	var sensitive, others []string
	note := func(list *[]string, l sdk.Listener, protocol, service string) {
		text := fmt.Sprintf("%s %d", protocol, l.Port)
		if owner := cmp.Or(l.Process, service); owner != "" {
			text += " (" + owner + ")"
		}
		if !slices.Contains(*list, text) { // a port is listed for IPv4 and for IPv6
			*list = append(*list, text)
		}
	}
	for _, l := range info.Exposed {
		if service, isSensitive := sensitiveTCP[l.Port]; isSensitive {
			note(&sensitive, l, "tcp", service)
		} else {
			note(&others, l, "tcp", "")
		}
	}
	for _, l := range udp {
		if service, isSensitive := sensitiveUDP[l.Port]; isSensitive && l.Exposed {
			note(&sensitive, l, "udp", service)
		}
	}
	for _, group := range []struct {
		ports    []string
		severity Severity
		noun     string
	}{{sensitive, High, "sensitive port"}, {others, Medium, "port"}} {
		if len(group.ports) == 0 {
			continue
		}
		risk := Risk{
			group.severity, sdk.Count(len(group.ports), group.noun) + " exposed to the network", Some(group.ports),
			"stop what is not needed, bind it to 127.0.0.1, or block it in the firewall",
		}
		if info.Firewall.State == sdk.StateOn {
			risk.Severity = risk.Severity.milder()
			risk.Evidence += "; the firewall may block them"
		}
		risks = append(risks, risk)
	}
	return risks
}
