package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// self is still this program after an upgrade has replaced its file.
const self = "/proc/self/exe"

// Command rewrites cmd so that its program starts behind a wall of its own. It can run what is
// installed on the system or beside itself, read the given paths, write one folder, and open no
// socket. Without Landlock, cmd is left as it is.
func Command(cmd *exec.Cmd, readable []string, writable string) error {
	if !Available().Up() {
		return nil
	}
	installed := installation(cmd.Path)
	cmd.Args = slices.Concat([]string{os.Args[0], launcherRole, writable}, readable, []string{"--"}, installed, []string{"--", cmd.Path}, cmd.Args)
	cmd.Path = self
	return nil
}

// The parts of the system that any program may need. They hold nobody's documents or credentials.
var (
	systemPrograms = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/home/linuxbrew/.linuxbrew"}
	systemFiles    = []string{
		"/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf",
		"/etc/os-release", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/ca-certificates",
		"/sys/devices/system", "/sys/fs/cgroup", "/dev/urandom", "/dev/zero",
		// Not all of /proc, where root could read the server's environment.
		"/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",
	}
)

// installation finds the folders that a program is installed in: its own prefix, and for a script
// its interpreter's, through every link, since a virtual environment links to the Python it came from.
func installation(program string) []string {
	var folders []string
	for _, file := range []string{program, interpreter(program)} {
		for hops := 0; filepath.IsAbs(file) && hops < 16; hops++ {
			dir, err := filepath.EvalSymlinks(filepath.Dir(file))
			if err != nil {
				break
			}
			folders = append(folders, file)
			if prefix, name := filepath.Split(dir); name == "bin" || name == "shims" {
				// Not the whole prefix, which may be a home folder.
				for _, part := range []string{name, "bin", "lib", "lib64", "libexec", "pyvenv.cfg", "pyenv.d", "plugins", "version", "versions", "installs"} {
					folders = append(folders, prefix+part)
				}
			}
			target, err := os.Readlink(file)
			if file = target; err == nil && !filepath.IsAbs(target) {
				file = filepath.Join(dir, target)
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// interpreter is the program on a script's #! line. pip hides a long path behind /bin/sh, and then
// the python beside the script is the one.
func interpreter(script string) string {
	f, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer f.Close()
	start := make([]byte, 256)
	n, _ := f.Read(start)
	line, isScript := strings.CutPrefix(string(start[:n]), "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 {
		return ""
	}
	if real, err := filepath.EvalSymlinks(script); err == nil && words[0] == "/bin/sh" {
		return filepath.Join(filepath.Dir(real), "python")
	}
	return words[0]
}

// launch confines this thread by the arguments that Command made, and becomes the program.
func launch(args []string) error {
	var groups [][]string
	for range 2 {
		end := slices.Index(args, "--")
		if end < 1 || len(args) < end+3 {
			return errors.New(launcherRole + " is for Cordon's own use")
		}
		groups, args = append(groups, args[:end]), args[end+1:]
	}
	writable, readable, installed := groups[0][0], groups[0][1:], groups[1]
	ruleset, flags, err := everything.NewRulesetFD(slices.Concat(
		allow(read|execute, slices.Concat(systemPrograms, installed)...),
		allow(read, slices.Concat(systemFiles, readable)...),
		allow(write|execute|ll.AccessFSMakeSym, writable), // Opengrep unpacks itself there
		allow(write, os.DevNull),
	)...)
	if err != nil {
		return err
	}

	// Only the thread that calls exec lives on, and it has not inherited the signal that ends the
	// program with the broker.
	runtime.LockOSThread()
	err = errors.Join(unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ll.LandlockRestrictSelf(ruleset, flags))
	if err == nil && filterSupported() == nil {
		err = refuseCalls(thisThread, socketCalls)
	}
	if err == nil {
		err = syscall.Exec(args[0], args[1:], os.Environ())
	}
	return fmt.Errorf("starting %s behind Landlock: %w", args[0], err)
}
