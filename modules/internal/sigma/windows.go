package sigma

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cordon/modules/internal/logs"
)

// channelServices has the channels whose service is not named as servicesOf would guess.
var channelServices = map[string]string{
	"windows powershell": "powershell-classic", "powershellcore": "powershell", "windows defender": "windefend",
	"windows firewall with advanced security": "firewall-as", "dns server": "dns-server", "wmi-activity": "wmi",
	"dns client events": "dns-client", "driverframeworks-usermode": "driver-framework", "lsa": "lsa-server",
	"appxdeploymentserver": "appxdeployment-server", "appxpackaging": "appxpackaging-om", "ldap-client": "ldap",
	"msexchange management": "msexchange-management",
	"dhcp-server":           "dhcp", "dnsserver": "dns-server",
}

// providerChannels stands in for the channel in an export that has none. Most other providers are named
// after their channel, and the rest write to System or to Application.
var providerChannels = map[string]string{
	"microsoft-windows-security-auditing": "security", "powershell": "windows powershell",
	"msexchange cmdletlogs": "msexchange management", "microsoft-windows-dns-server-service": "dns server",
}

// servicesOf names the services of a channel: Microsoft-Windows-SmbClient/Security is smbclient and
// smbclient-security.
func servicesOf(channel string) []string {
	name, part, _ := strings.Cut(strings.TrimPrefix(channel, "microsoft-windows-"), "/")
	if known := channelServices[name]; known != "" {
		name = known
	}
	if part == "" {
		return []string{name}
	}
	return []string{name, name + "-" + strings.Replace(part, "analytical", "analytic", 1)}
}

func (k kind) services() []string {
	channel, provider := strings.ToLower(k.variant), strings.ToLower(k.provider)
	switch {
	case channel != "" && channel != "forwardedevents":
		return servicesOf(channel)
	case providerChannels[provider] != "":
		return servicesOf(providerChannels[provider])
	case provider == "microsoft-windows-eventlog" && k.id >= 1100:
		return []string{"security"}
	case provider == "microsoft-windows-sysmon", provider == "microsoft-windows-powershell":
		return servicesOf(provider)
	}
	return append(servicesOf(provider+"/operational"), "system", "application")
}

// categories has the categories of each service's events, by their ids.
var categories = map[string]map[int]string{
	"sysmon": {
		1: "process_creation", 2: "file_change", 3: "network_connection", 4: "sysmon_status",
		5: "process_termination", 6: "driver_load", 7: "image_load", 8: "create_remote_thread",
		9: "raw_access_thread", 10: "process_access", 11: "file_event",
		12: "registry_event registry_add registry_delete", 13: "registry_event registry_set",
		14: "registry_event registry_rename", 15: "create_stream_hash", 16: "sysmon_status",
		17: "pipe_created", 18: "pipe_created", 19: "wmi_event", 20: "wmi_event", 21: "wmi_event", 22: "dns_query",
		23: "file_delete", 24: "clipboard_capture clipboard_change", 25: "process_tampering",
		26: "file_delete file_delete_detected", 27: "file_block_executable", 28: "file_block_shredding",
		29: "file_executable_detected", 255: "sysmon_error",
	},
	"powershell":         {4103: "ps_module", 4104: "ps_script"},
	"powershell-classic": {400: "ps_classic_start", 600: "ps_classic_provider_start", 800: "ps_classic_script"},
}

// IsSysmon reports whether only Sysmon writes logs of a source, or Sysmon and what stands in for it.
func (l Logsource) IsSysmon() bool {
	for _, names := range categories["sysmon"] {
		if l.Product == "windows" && slices.Contains(strings.Fields(names), l.Category) {
			return true
		}
	}
	return l.Service == "sysmon"
}

var eventType = own("EventType")

// categoryTests part the categories that share an event id.
var categoryTests = map[string]func(*logs.Entry) bool{
	"registry_add":    func(e *logs.Entry) bool { return !strings.HasPrefix(eventType.first(e), "Delete") },
	"registry_delete": func(e *logs.Entry) bool { return !strings.HasPrefix(eventType.first(e), "Create") },
}

func windowsLogs(k kind) []log {
	product, names := "windows", k.services()
	if strings.EqualFold(k.provider, "Linux-Sysmon") {
		product, names = "linux", []string{"sysmon"}
	}
	service, fields := names[0], windowsFields
	switch service {
	case "sysmon", "security":
		fields = exactWindowsFields
	case "powershell-classic":
		fields = classicPowerShellFields
	}
	all := services(product, fields, names...)
	for category := range strings.FieldsSeq(categories[service][k.id]) {
		source := Logsource{product, category, service}
		all = append(all, log{Logsource: source, fields: fields, when: categoryTests[category]})
	}
	switch {
	case service == "security" && k.id == 4688:
		all = append(all, log{Logsource: Logsource{product, "process_creation", service}, fields: auditedProcessFields})
	case service == "security" && k.id == 4657:
		for _, category := range []string{"registry_event", "registry_set"} {
			source := Logsource{product, category, service}
			all = append(all, log{Logsource: source, fields: auditedValueFields, when: setsValue})
		}
	case service == "windefend" && (k.id == 1006 || k.id == 1116):
		all = append(all, log{Logsource: Logsource{product, "antivirus", service}, fields: defenderFields})
	}
	return all
}

// withSystem adds the fields that every Windows event has.
func withSystem(named map[string]getter) map[string]getter {
	named[eventIDField] = computed(func(e *logs.Entry) string { return strconv.Itoa(e.Windows.ID) })
	named["Provider_Name"] = computed(func(e *logs.Entry) string { return e.Windows.Provider })
	named["ComputerName"] = own("ComputerName", "Computer")
	named["Data"] = unnamedData
	return named
}

// unnamedData gets the values that a classic provider gives no names, and so are Data1, Data2 and so on.
func unnamedData(values []string, e *logs.Entry) []string {
	for _, f := range e.Windows.Data() {
		if strings.TrimRight(f.Name, "0123456789") == "Data" {
			values = append(values, f.Value)
		}
	}
	return values
}

var exactWindowsFields = &mapping{named: withSystem(map[string]getter{
	"md5": sysmonHash("MD5"), "sha1": sysmonHash("SHA1"), "sha256": sysmonHash("SHA256"),
	"Imphash": sysmonHash("IMPHASH"),
})}

func sysmonHash(algorithm string) getter {
	return converted(own("Hashes", "Hash"), func(hashes string) string {
		_, rest, _ := strings.Cut(hashes, algorithm+"=")
		return before(rest, ",")
	})
}

// windowsFields finds "Threat Name" by ThreatName too, since rules leave the spaces out.
var windowsFields = &mapping{named: withSystem(map[string]getter{}), other: func(name string) getter {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return own(name, spaced.String(), strings.ReplaceAll(name, "_", " "))
}}

// classicPowerShellFields also reads the lines such as HostApplication=... in an event's text.
var classicPowerShellFields = &mapping{named: withSystem(map[string]getter{}), other: func(name string) getter {
	return together(own(name), computed(func(e *logs.Entry) string {
		for _, text := range unnamedData(nil, e) {
			if _, rest, found := strings.Cut(text, "\t"+name+"="); found {
				return strings.TrimSuffix(before(rest, "\n"), "\r")
			}
		}
		return ""
	}))
}}

var defenderFields = &mapping{partial: true, named: withSystem(map[string]getter{
	"Signature": own("Threat Name"),
	"Filename":  converted(own("Path"), func(p string) string { return before(strings.TrimPrefix(p, "file:_"), ";") }),
})}

// recorded is own for a field of the Security log, which is empty or "-" where it was not recorded.
func recorded(name string) getter {
	return converted(own(name), func(value string) string {
		if value == "-" {
			return ""
		}
		return value
	})
}

func decimal(number string) string {
	if n, err := strconv.ParseUint(number, 0, 64); err == nil {
		return strconv.FormatUint(n, 10)
	}
	return number
}

// account writes a user as Sysmon does: the first of some that the event has, such as Target or Subject.
func account(roles ...string) getter {
	var sids, domains, names []getter
	for _, role := range roles {
		sids = append(sids, recorded(role+"UserSid"))
		domains = append(domains, recorded(role+"DomainName"))
		names = append(names, recorded(role+"UserName"))
	}
	return computed(func(e *logs.Entry) string {
		for i := range roles {
			if sids[i].first(e) == "S-1-5-18" { // the Security log gives it the machine's name
				return `NT AUTHORITY\SYSTEM`
			}
			if name := names[i].first(e); name != "" {
				return domains[i].first(e) + `\` + name
			}
		}
		return ""
	})
}

var integrityLevels = map[string]string{
	"S-1-16-0": "Untrusted", "S-1-16-4096": "Low", "S-1-16-8192": "Medium", "S-1-16-8448": "Medium",
	"S-1-16-12288": "High", "S-1-16-16384": "System",
}

func integrityLevel(sid string) string { return cmp.Or(integrityLevels[sid], sid) }

// auditedProcessFields reads Security's 4688 as Sysmon's 1.
var auditedProcessFields = &mapping{partial: true, named: withSystem(map[string]getter{
	"Image": recorded("NewProcessName"), "ParentImage": recorded("ParentProcessName"),
	"CommandLine": recorded("CommandLine"), "User": account("Target", "Subject"), "ParentUser": account("Subject"),
	"ProcessId": converted(own("NewProcessId"), decimal), "ParentProcessId": converted(own("ProcessId"), decimal),
	"IntegrityLevel": alsoAs(own("MandatoryLabel"), integrityLevel),
	"LogonId": computed(func(e *logs.Entry) string {
		if target := e.Windows.Get("TargetLogonId"); target != "" && target != "0x0" {
			return target
		}
		return e.Windows.Get("SubjectLogonId")
	}),
})}

// Codes in Security's 4657.
const (
	valueDeleted = "%%1906"
	typeDWORD    = "%%1876"
)

func setsValue(e *logs.Entry) bool { return e.Windows.Get("OperationType") != valueDeleted }

var hives = strings.NewReplacer(`\REGISTRY\MACHINE\SYSTEM\ControlSet001\`, `HKLM\System\CurrentControlSet\`,
	`\REGISTRY\MACHINE\`, `HKLM\`, `\REGISTRY\USER\`, `HKU\`)

// auditedValueFields reads Security's 4657 as Sysmon's 13.
var auditedValueFields = &mapping{partial: true, named: withSystem(map[string]getter{
	"Image": recorded("ProcessName"), "User": account("Subject"), "ProcessId": converted(own("ProcessId"), decimal),
	"EventType": computed(func(*logs.Entry) string { return "SetValue" }),
	"TargetObject": computed(func(e *logs.Entry) string {
		return hives.Replace(e.Windows.Get("ObjectName")+`\`) + cmp.Or(e.Windows.Get("ObjectValueName"), "(Default)")
	}),
	"Details": computed(func(e *logs.Entry) string {
		value := e.Windows.Get("NewValue")
		if n, err := strconv.ParseUint(value, 0, 32); err == nil && e.Windows.Get("NewValueType") == typeDWORD {
			return fmt.Sprintf("DWORD (0x%08x)", n)
		}
		return cmp.Or(value, "(Empty)")
	}),
})}
