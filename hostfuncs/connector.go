package hostfuncs

// A Connector is a server that net.http may reach.
type Connector struct {
	// wazuh (the manager), wazuh-indexer, taxii or http.
	Kind string `toml:"kind" example:"taxii"`
	// Its address. Plain http is for loopback only.
	URL string `toml:"url" example:"https://intel.example/taxii2/"`
	// The account. With none, the secret is sent as a Bearer token.
	User string `toml:"user" example:"reader"`
	// The variable that holds the password or token. With none, it is in the OS keyring, if anywhere.
	SecretEnv string `toml:"secret_env" example:"INTEL_PASSWORD"`
	// The certificates to trust, in place of the system's.
	CAFile string `toml:"ca_file" path:"true" example:"ca.pem"`
	// For kind http: the header that takes the secret as it is, in place of Authorization.
	SecretHeader string `toml:"secret_header" example:"X-Api-Key"`
	// The SHA-256 of the one certificate to trust, whatever names it has.
	Fingerprint string `toml:"fingerprint" example:"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"` //nolint:lll // a tag cannot be broken
	// For kind http: the methods and paths. A * is one part of a path, or at its end any rest.
	Allow []string `toml:"allow" example:"[\"GET /v1/*\"]"`
	// For kind http: further headers that a module may set.
	Headers []string `toml:"headers" example:"[\"X-Api-Version\"]"`
	// How many requests it gets in a minute: 240 unless set.
	RequestsPerMinute int `toml:"requests_per_minute" range:"1,1000000" example:"60"`
}

// The kinds of Connector. All but the last have a fixed, read-only list of requests.
const (
	WazuhManager = "wazuh"
	WazuhIndexer = "wazuh-indexer"
	TAXII        = "taxii"
	PlainHTTP    = "http"
)
