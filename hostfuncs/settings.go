package hostfuncs

import (
	"path/filepath"
)

// Settings are the part of policy that capabilities obey. Package policy says what the tags
// mean. Each key's comment is its documentation: `make generate` copies it to the manual and the example.
type Settings struct {
	Files      FileSettings         `toml:"files"`
	Network    NetworkSettings      `toml:"network"`
	Host       HostSettings         `toml:"host"`
	Semgrep    SemgrepSettings      `toml:"semgrep"`
	OSV        DataSettings         `toml:"osv"`
	Feeds      DataSettings         `toml:"feeds"`
	Sigma      DataSettings         `toml:"sigma"`
	YARA       DataSettings         `toml:"yara"`
	KEV        DataSettings         `toml:"kev"`
	Vault      VaultSettings        `toml:"vault"`
	Connectors map[string]Connector `toml:"connectors"`

	// Home is the state folder.
	Home string `toml:"-"`
	// Workspace, if set, selects source-free mode.
	Workspace string `toml:"-"`
	// Protected are the files and folders that no tool can reach, even inside a root.
	Protected []string `toml:"-"`
	// AuditFile is protected too, with every file whose name starts like it.
	AuditFile string  `toml:"-"`
	Secrets   Secrets `toml:"-" json:"-"`
}

// FileSettings scope the files capabilities.
type FileSettings struct {
	// The folders that tools may read, such as ["~/cases", 'D:\logs']. No tool can write there.
	Roots []string `toml:"roots" env:"VCMCP_ALLOWED_ROOTS" path:"true"`
	// The most that one call may ask to read.
	MaxReadBytes int `toml:"max_read_bytes" env:"VCMCP_MAX_READ_BYTES" range:"1,4194304"`
	// The most matches that one search returns.
	MaxSearchMatches int `toml:"max_search_matches" env:"VCMCP_MAX_SEARCH_MATCHES" range:"1,1000000"`
	// Credential files that may be read: a path, with all under it, or a glob for one name.
	AllowCredentials []string `toml:"allow_credentials" path:"or glob"`
}

// NetworkSettings scope net.resolve.
type NetworkSettings struct {
	// The names that may be resolved.
	AllowedTargets []string `toml:"allowed_targets" env:"VCMCP_ALLOWED_LOCAL_TARGETS"`
}

// HostSettings scope the system capabilities.
type HostSettings struct {
	// false turns off every query of the operating system but the summary, which then runs no program.
	Queries bool `toml:"queries" env:"VCMCP_ENABLE_POWERSHELL"`
	// Show processes' command lines, which often hold secrets.
	CommandLines bool `toml:"command_lines"`
	// The Windows event logs that may be read live. A final * matches any ending.
	EventChannels []string `toml:"event_channels"`
}

// SemgrepSettings scope semgrep.scan.
type SemgrepSettings struct {
	// List run_semgrep, if Semgrep is installed.
	Enabled bool `toml:"enabled" env:"VCMCP_ENABLE_SEMGREP"`
	// The time for one scan, in place of limits.call_seconds.
	Seconds int `toml:"seconds" range:"1,3600"`
	// The program to run. While this is unset, it is found on PATH.
	Program string `toml:"program" env:"CORDON_SEMGREP" path:"true" example:"~/.local/bin/semgrep"`
	// Folders of your own rules, to run beside the built-in ones.
	Rules []string `toml:"rules" path:"true"`
	// The folder of the rules that `cordon data` installs. By default that is semgrep in the state folder.
	Path string `toml:"path" path:"true" example:"~/security-data/semgrep"`
}

// DataSettings place a data set.
type DataSettings struct {
	// The folder that holds it. By default that is the one of its name in the state folder.
	Path string `toml:"path" path:"true" example:"~/security-data/this-set"`
}

// VaultSettings limit the vault.
type VaultSettings struct {
	// How often one agent may retrieve secrets.
	RetrievalsPerMinute int `toml:"retrievals_per_minute" range:"1,1000000"`
}

// Secrets come only from the environment.
type Secrets struct {
	MasterPassword, AccessToken, AgentToken string
	// Connectors has the secret of each one that names a variable.
	Connectors map[string]string
	// LegacyPassword is the master password as Cordon 0.1 read it from the environment
	// file, where that differs. A vault that was made then opens with it.
	LegacyPassword string
	// PasswordFault is why the master password's line in that file may have been misread.
	// No vault is encrypted under such a password.
	PasswordFault error
}

// DefaultSettings returns those of a state folder with no policy.
func DefaultSettings(home string) Settings {
	return Settings{
		Home:    home,
		Files:   FileSettings{MaxReadBytes: 262144, MaxSearchMatches: 100},
		Network: NetworkSettings{AllowedTargets: []string{"127.0.0.1", "localhost", "::1"}},
		// The default channels are Windows' own, which include Sysmon's.
		Host: HostSettings{Queries: true, EventChannels: []string{
			"Application", "Security", "Setup", "System", "Windows PowerShell", "Microsoft-Windows-*", "OpenSSH/*",
		}},
		Semgrep: SemgrepSettings{Enabled: true, Seconds: 50, Path: filepath.Join(home, "semgrep")},
		OSV:     DataSettings{Path: filepath.Join(home, "osv")},
		Feeds:   DataSettings{Path: filepath.Join(home, "feeds")},
		Sigma:   DataSettings{Path: filepath.Join(home, "sigma")},
		YARA:    DataSettings{Path: filepath.Join(home, "yara")},
		KEV:     DataSettings{Path: filepath.Join(home, "kev")},
		Vault:   VaultSettings{RetrievalsPerMinute: 120},
	}
}

// DataDir holds what the server writes.
func (s *Settings) DataDir() string { return filepath.Join(s.Home, "data") }

// CacheDir holds what can be made again.
func (s *Settings) CacheDir() string { return filepath.Join(s.Home, "cache") }

// VaultFile is the vault's database.
func (s *Settings) VaultFile() string { return filepath.Join(s.DataDir(), "vault.db") }

// Within reports whether path is outer or lies under it, by their spelling alone.
func Within(path, outer string) bool {
	relative, err := filepath.Rel(outer, path)
	return err == nil && filepath.IsLocal(relative)
}
