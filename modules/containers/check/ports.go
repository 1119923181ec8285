package check

import (
	"cmp"
	"strings"

	"cordon/modules/internal/yamltree"
	"cordon/modules/sdk/finding"
)

var (
	publishedDatabase = rule{"published-database", finding.High, "Remove the port, or bind it to 127.0.0.1"}
	exposedDatabase   = rule{"published-database", finding.High, "Make it a ClusterIP service"}
)

// databases has the servers that usually listen on some ports.
var databases = map[string]string{
	"1433": "SQL Server", "1521": "Oracle", "2379": "etcd", "3306": "MySQL", "5432": "PostgreSQL", "5984": "CouchDB",
	"6379": "Redis", "7687": "Neo4j", "9042": "Cassandra", "9200": "Elasticsearch", "11211": "Memcached",
	"27017": "MongoDB",
}

// publishedPorts reads both of Compose's forms: a mapping, and [[ADDRESS:]PUBLISHED:]TARGET[/PROTOCOL].
func (s subject) publishedPorts(ports yamltree.Node) {
	for port := range ports.Items() {
		short, _, _ := strings.Cut(setting(port), "/")
		target := cmp.Or(setting(port.Get("target")), short[strings.LastIndexByte(short, ':')+1:])
		address := cmp.Or(setting(port.Get("host_ip")), short)
		s.note("port", cmp.Or(setting(port), inShortForm(port)))
		isLocal := strings.HasPrefix(address, "127.") || strings.HasPrefix(strings.TrimPrefix(address, "["), "::1")
		if name := databases[target]; name != "" && !isLocal {
			s.flag(publishedDatabase, port.Line, "Publishes %s's port %s beyond this machine", name, target)
		}
	}
}

// inShortForm writes a port that is a mapping.
func inShortForm(port yamltree.Node) string {
	address := setting(port.Get("host_ip"))
	if strings.Contains(address, ":") {
		address = "[" + strings.Trim(address, "[]") + "]"
	}
	short := strings.TrimLeft(address+":"+setting(port.Get("published"))+":"+setting(port.Get("target")), ":")
	return strings.TrimSuffix(short+"/"+setting(port.Get("protocol")), "/")
}

// exposedService checks a Kubernetes Service that can be reached from outside the cluster.
func (s subject) exposedService(spec yamltree.Node) {
	for port := range spec.Get("ports").Items() {
		if name := cmp.Or(databases[port.Get("targetPort").Text()], databases[port.Get("port").Text()]); name != "" {
			s.flag(exposedDatabase, port.Line, "Exposes %s's port through a %s", name, spec.Get("type").Text())
		}
	}
}
