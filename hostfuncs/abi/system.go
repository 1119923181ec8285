package abi

// State says whether a protection is in force.
type State string

// Off needs evidence. A check that could not be made is Unknown.
const (
	StateOn      State = "on"
	StateOff     State = "off"
	StatePartial State = "partial"
	StateUnknown State = "unknown"
)

// Protection is one defence of the machine. Detail gives the evidence, or why there is none.
type Protection struct {
	State  State  `json:"state"`
	Detail string `json:"detail"`
}

// Evidence is what one fixed file, registry value or command gave, less anything that may be secret.
type Evidence struct {
	Text string `json:"text,omitempty"`
	// Error says why there is no text, and Missing that the source does not exist.
	Error   string `json:"error,omitempty"`
	Missing bool   `json:"missing,omitempty"`
}

// HostInfo is the answer of system_info. A fact that is missing has its reason in Gaps.
type HostInfo struct {
	Hostname      string `json:"hostname"`
	Platform      string `json:"platform"` // windows, linux or darwin
	OS            string `json:"os"`
	PatchLevel    string `json:"patch_level"` // the kernel release or OS build
	LastUpdate    string `json:"last_update"` // the day that software was last installed; unknown on Windows
	Architecture  string `json:"architecture"`
	UptimeSeconds int64  `json:"uptime_seconds"`
	User          string `json:"user"`
	Elevated      bool   `json:"elevated"`

	// Evidence of the machine's defences is by its source. docs/host.md lists those of each platform.
	Evidence map[string]Evidence `json:"evidence"`
	// The host judges nothing, so it gives these five as unknown.
	Firewall       Protection `json:"firewall"`
	DiskEncryption Protection `json:"disk_encryption"`
	SecureBoot     Protection `json:"secure_boot"`
	Antivirus      Protection `json:"antivirus,omitzero"`
	AccessControl  Protection `json:"access_control,omitzero"`

	// Exposed are the TCP listeners that are not on loopback, without their executables. It is
	// nil if they could not be read, and empty if there are none.
	Exposed []Listener `json:"exposed"`
	Gaps    []string   `json:"gaps,omitempty"`
}

// Listing is what a query found, and in Gaps what it could not look at.
type Listing[Row any] struct {
	Rows []Row    `json:"rows"`
	Gaps []string `json:"gaps,omitempty"`
}

// Executable is a program without its arguments, which may hold secrets. The host reports the few
// facts about it that a module cannot work out from the path.
type Executable struct {
	Path string `json:"path,omitempty"`
	// Temporary is set when the program is in a temporary folder.
	Temporary bool `json:"temporary,omitempty"`
	// TemporaryArgument is set when an argument, such as a script, is in one.
	TemporaryArgument bool `json:"temporary_argument,omitempty"`
	// Deleted is set when no file is at Path.
	Deleted bool `json:"deleted,omitempty"`
	// Replaced is set when a running program's file was deleted and another has taken its name.
	Replaced bool `json:"replaced,omitempty"`
	// Unquoted is set when a Windows command has spaces in its path and no quotes around it.
	Unquoted bool `json:"unquoted,omitempty"`
}

// Process is a row of system_processes.
type Process struct {
	PID        int        `json:"pid"`
	ParentPID  int        `json:"parent_pid,omitempty"`
	Name       string     `json:"name"`
	User       string     `json:"user,omitempty"`
	Executable Executable `json:"executable,omitzero"`
	// Kernel marks a thread of the kernel, which has no executable.
	Kernel bool `json:"kernel,omitempty"`
	// CommandLine is empty unless policy allows command lines.
	CommandLine string `json:"command_line,omitempty"`
}

// Service is a row of system_services.
type Service struct {
	Name       string     `json:"name"`
	State      string     `json:"state"` // running, stopped, unknown, or a word of the platform's
	Start      string     `json:"start"` // automatic, manual, disabled or unknown
	PID        int        `json:"pid,omitempty"`
	User       string     `json:"user,omitempty"`
	Executable Executable `json:"executable,omitzero"`
}

// Listener is a row of system_listeners, a TCP socket that accepts connections, or of system_udp_listeners.
type Listener struct {
	Address string `json:"address"`
	Port    int    `json:"port"`
	// Exposed is set unless the address is a loopback one. A firewall may still block the port.
	Exposed    bool       `json:"exposed,omitempty"`
	PID        int        `json:"pid,omitempty"`
	Process    string     `json:"process,omitempty"`
	User       string     `json:"user,omitempty"`
	Executable Executable `json:"executable,omitzero"`
}

// Autorun is a row of system_autoruns: one program that starts without being asked.
type Autorun struct {
	Kind       string     `json:"kind"`     // run_key, startup_folder, scheduled_task, cron, systemd...
	Location   string     `json:"location"` // the key, folder or file that holds it
	Name       string     `json:"name,omitempty"`
	Trigger    string     `json:"trigger,omitempty"`
	User       string     `json:"user,omitempty"`
	Disabled   bool       `json:"disabled,omitempty"`
	Executable Executable `json:"executable,omitzero"`
	// Arguments is set for a Winlogon entry that has any. Windows's own have none.
	Arguments bool `json:"arguments,omitempty"`
}

// Installed is the answer of system_packages.
type Installed struct {
	Platform string `json:"platform"` // windows, linux or darwin
	// Distribution, Release and Like are ID, VERSION_ID and ID_LIKE in os-release, on Linux.
	Distribution string    `json:"distribution,omitempty"`
	Release      string    `json:"release,omitempty"`
	Like         string    `json:"like,omitempty"`
	Rows         []Package `json:"rows"`
	Gaps         []string  `json:"gaps,omitempty"`
}

// Package is an installed package or program.
type Package struct {
	Manager string `json:"manager"` // dpkg, apk, rpm, windows or macos
	Name    string `json:"name"`
	Version string `json:"version,omitempty"` // with its epoch, if it has one
	// Source is the package that this one was built from, which is what most advisories name.
	Source        string `json:"source,omitempty"`
	SourceVersion string `json:"source_version,omitempty"` // rpm does not record its epoch
}

// Updates is the answer of system_updates: what the system knows without asking its servers.
type Updates struct {
	// Evidence is by its source. docs/host.md lists those of each platform.
	Evidence map[string]Evidence `json:"evidence"`
}

// Accounts is the answer of system_accounts.
type Accounts struct {
	Rows    []Account  `json:"rows"`
	Sudoers []SudoRule `json:"sudoers,omitempty"`
	Gaps    []string   `json:"gaps,omitempty"`
}

// Account is a local user, or on Windows any member of Administrators.
type Account struct {
	Name string `json:"name"`
	ID   string `json:"id,omitempty"` // a user id, or a SID
	// Groups are by name. On Windows the only one is Administrators, whatever the system's language.
	Groups   []string `json:"groups,omitempty"`
	Shell    string   `json:"shell,omitempty"`
	Password string   `json:"password,omitempty"` // set, empty or locked; left out if it is not known
	Disabled bool     `json:"disabled,omitempty"`
}

// SudoRule is a rule in sudoers. Its commands are left out, since they have arguments.
type SudoRule struct {
	File string `json:"file"`
	// Who is a user, a %group, a #id or ALL. A rule for several gives a SudoRule for each.
	Who         string `json:"who"`
	AllCommands bool   `json:"all_commands,omitempty"`
	NoPassword  bool   `json:"no_password,omitempty"`
}

// Defender is the answer of system_defender. What Windows did not report is nil or empty.
type Defender struct {
	Mode             string `json:"mode,omitempty"`
	Service          *bool  `json:"service,omitempty"`
	Antivirus        *bool  `json:"antivirus,omitempty"`
	RealTime         *bool  `json:"real_time,omitempty"`
	BehaviorMonitor  *bool  `json:"behavior_monitor,omitempty"`
	DownloadScanning *bool  `json:"download_scanning,omitempty"`
	TamperProtection *bool  `json:"tamper_protection,omitempty"`
	ProductVersion   string `json:"product_version,omitempty"`
	SignatureVersion string `json:"signature_version,omitempty"`
	SignatureAgeDays *int64 `json:"signature_age_days,omitempty"`
	QuickScanAgeDays *int64 `json:"quick_scan_age_days,omitempty"`
	FullScanAgeDays  *int64 `json:"full_scan_age_days,omitempty"`
}

// DefenderNever is the least age that means "never". Defender gives 65535 or 4294967295.
const DefenderNever = 1<<16 - 1

// ResolveRequest names a host on the allow list.
type ResolveRequest struct {
	Target string `json:"target"`
}

// ResolveResponse is the answer of net_resolve.
type ResolveResponse struct {
	Target    string   `json:"target"` // in the spelling that was matched and looked up
	Addresses []string `json:"addresses"`
}
