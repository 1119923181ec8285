package main

// The meanings of codes, in our own words.

var enumerations = map[string]map[string]string{
	"logontype": {
		"0": "system", "2": "interactive", "3": "network", "4": "batch", "5": "service", "7": "unlock", "8": "network, clear text",
		"9": "new credentials", "10": "remote desktop", "11": "cached interactive", "12": "cached remote desktop", "13": "cached unlock",
	},
	"level":                {"1": "critical", "2": "error", "3": "warning", "4": "information", "5": "verbose"},
	"starttype":            startTypes,
	"servicestarttype":     startTypes,
	"ticketencryptiontype": {"0x1": "DES", "0x3": "DES", "0x11": "AES-128", "0x12": "AES-256", "0x17": "RC4", "0x18": "RC4"},
	"protocol":             {"1": "ICMP", "6": "TCP", "17": "UDP", "58": "ICMPv6"},
	"keywords":             {"0x8010000000000000": "audit failure", "0x8020000000000000": "audit success"},
}

var startTypes = map[string]string{"0": "boot", "1": "system", "2": "automatic", "3": "on demand", "4": "disabled"}

// statuses holds NTSTATUS values, and Kerberos results that nothing else shares.
var statuses = map[string]string{
	"0xc0000022": "access denied", "0xc000005e": "no logon server", "0xc0000064": "no such user", "0xc000006a": "wrong password",
	"0xc000006d": "bad user name or password", "0xc000006e": "account restriction", "0xc000006f": "outside allowed hours",
	"0xc0000070": "workstation not allowed", "0xc0000071": "password expired", "0xc0000072": "account disabled",
	"0xc00000dc": "server in the wrong state", "0xc0000133": "clocks differ", "0xc000015b": "logon type not granted",
	"0xc000018c": "domain trust failed", "0xc0000192": "Netlogon not started", "0xc0000193": "account expired",
	"0xc0000224": "password must change", "0xc0000234": "account locked out", "0xc00002ee": "error during logon",
	"0xc0000413": "refused by the authentication firewall",

	"0x6": "Kerberos: no such user", "0x7": "Kerberos: no such service", "0x12": "Kerberos: account disabled, expired or locked",
	"0x17": "Kerberos: password expired", "0x18": "Kerberos: wrong password", "0x25": "Kerberos: clocks differ",
}

// messages holds the %% codes.
var messages = map[string]string{
	"1537": "delete", "1538": "read control", "1539": "write DACL", "1540": "write owner", "1541": "synchronize",
	"1793": "not set", "1794": "never", "1796": "never", "1797": "all",
	"1832": "identification", "1833": "impersonation", "1840": "delegation", "1842": "yes", "1843": "no",
	"1904": "value created", "1905": "value changed", "1906": "value deleted",
	"1936": "full token", "1937": "elevated token", "1938": "limited token",
	"2048": "account enabled", "2050": "password required", "2057": "password expires", "2080": "account disabled",
	"2082": "password not required", "2084": "normal account", "2089": "password never expires",
	"2304": "error during logon", "2305": "account expired", "2306": "Netlogon not active", "2307": "account locked out",
	"2308": "logon type not granted", "2309": "password expired", "2310": "account disabled", "2311": "outside allowed hours",
	"2312": "workstation not allowed", "2313": "unknown user or wrong password",
	"4416": "read data", "4417": "write data", "4418": "append data", "4419": "read extended attributes",
	"4420": "write extended attributes", "4421": "execute", "4422": "delete child", "4423": "read attributes", "4424": "write attributes",
	"7680": "create child", "7681": "delete child", "7684": "read property", "7685": "write property",
	"7688": "control access",
	"8448": "success removed", "8449": "success added", "8450": "failure removed", "8451": "failure added",
	"14592": "inbound", "14593": "outbound", "14674": "value added", "14675": "value deleted",
}

var wellKnownSIDs = map[string]string{
	"S-1-0-0": "nobody", "S-1-1-0": "Everyone", "S-1-5-7": "anonymous", "S-1-5-11": "Authenticated Users",
	"S-1-5-18": "SYSTEM", "S-1-5-19": "LOCAL SERVICE", "S-1-5-20": "NETWORK SERVICE",
	"S-1-5-32-544": "Administrators", "S-1-5-32-545": "Users", "S-1-5-32-546": "Guests", "S-1-5-32-551": "Backup Operators",
	"S-1-5-32-555": "Remote Desktop Users", "S-1-5-32-580": "Remote Management Users",
	"S-1-16-4096": "low integrity", "S-1-16-8192": "medium integrity", "S-1-16-12288": "high integrity", "S-1-16-16384": "system integrity",
}
