package take

import (
	"net/netip"
	"slices"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/internal/ioc"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
)

// The fields that name each kind of entity, beside those that every format answers to.
var (
	accountFields = record.ParseFields("user,TargetUserName,SubjectUserName,ParentUser,requestParameters.userName")
	processFields = record.ParseFields("Image,ParentImage,SourceImage,TargetImage,exe")
	fileFields    = record.ParseFields("TargetFilename,ImageLoaded,syscheck.path")
	// commandFields hold a program and its arguments.
	commandFields = record.ParseFields("ImagePath,TaskCommand")
	domainFields  = record.ParseFields("QueryName,DestinationHostname,query,server_name," +
		"dns.rrname,tls.sni,http.hostname")
	// The others may hold any number of addresses and names, or what only looks like them.
	incidental = []string{"version", "agent", "referer", "computer", "host", "eventsource", "domainname", "user"}
)

// groupEvents name a group in TargetUserName.
var groupEvents = []int{4727, 4728, 4729, 4731, 4732, 4733, 4735, 4737, 4754, 4755, 4756, 4757, 4799}

type entities []casefile.Entity

func (all *entities) add(kind, name string) {
	e := casefile.Entity(kind + ":" + casefile.Plain(name, 200))
	if e.Name() != "" && e.Name() != "-" && len(*all) < casefile.MaxEntities && !slices.Contains(*all, e) {
		*all = append(*all, e)
	}
}

func entitiesOf(e *logs.Entry) (all entities) {
	host := casefile.HostName(logs.Host.Value(e))
	all.add(casefile.Host, host)
	source := logs.Source.Value(e)
	if addr, err := netip.ParseAddr(source); err == nil {
		all.addAddress(addr)
	} else if e.Windows != nil { // NTLM gives the client's name
		all.add(casefile.Host, casefile.HostName(source))
	}
	for _, f := range accountFields {
		if f.Name != "TargetUserName" || !e.IsFrom(logs.Auditing, groupEvents...) {
			all.add(casefile.Account, accountName(f.Value(e), host))
		}
	}
	// Windows does not tell capitals from small letters in a path.
	fold := func(path string) string { return path }
	if e.Windows != nil {
		fold = strings.ToLower
	}
	for _, f := range processFields {
		all.add(casefile.Process, fold(f.Value(e)))
	}
	for _, f := range fileFields {
		all.add(casefile.File, fold(f.Value(e)))
	}
	for _, f := range commandFields {
		all.add(casefile.File, fold(programOf(f.Value(e))))
	}
	for _, f := range domainFields {
		if name := strings.ToLower(f.Value(e)); strings.Contains(name, ".") && !strings.ContainsAny(name, " =/") {
			all.add(casefile.Domain, strings.TrimSuffix(name, "."))
		}
	}
	all.addIndicators(e)
	return all
}

func (all *entities) addAddress(addr netip.Addr) {
	if !addr.IsLoopback() && !addr.IsUnspecified() {
		all.add(casefile.Address, addr.Unmap().String())
	}
}

func (all *entities) addIndicators(e *logs.Entry) {
	var finder ioc.Finder
	for _, f := range e.Fields() {
		name := strings.ToLower(f.Name)
		if slices.ContainsFunc(incidental, func(word string) bool { return strings.Contains(name, word) }) {
			continue
		}
		for _, hit := range finder.Find([]byte(f.Value)) {
			switch hit.Kind {
			case ioc.IPv4, ioc.IPv6:
				all.addAddress(netip.MustParseAddr(string(hit.Value)))
			case ioc.Domain:
				all.add(casefile.Domain, string(hit.Value))
			}
		}
	}
}

// accountName takes CORP\Admin and admin for one account. The system's own would tie everything together.
func accountName(name, host string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '\\')+1:])
	switch name {
	case "system", "local service", "network service", host + "$":
		return ""
	}
	return name
}

// programOf returns the program that opens a command line.
func programOf(command string) string {
	if quoted, isQuoted := strings.CutPrefix(command, `"`); isQuoted {
		program, _, _ := strings.Cut(quoted, `"`)
		return program
	}
	if at := strings.Index(strings.ToLower(command), ".exe"); at >= 0 && at < len(command) {
		return command[:min(at+len(".exe"), len(command))]
	}
	program, _, _ := strings.Cut(command, " ")
	return program
}
