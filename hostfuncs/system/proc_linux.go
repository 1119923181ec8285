package system

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"cordon/hostfuncs/abi"
)

// This file reads /proc itself. A general library would fall back on a process's command line for
// its name, and would not say who owns a socket whose process is hidden.

func (m machine) pids() ([]int, error) {
	names, err := folderNames(m.root + "/proc")
	var pids []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	if err == nil && len(pids) == 0 {
		err = errors.New("/proc is not mounted")
	}
	slices.Sort(pids)
	return pids, err
}

func folderNames(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}

func (m machine) proc(pid int, name string) string {
	return m.root + "/proc/" + strconv.Itoa(pid) + "/" + name
}

// readProc reads the start of a file in /proc, in three system calls where os.ReadFile makes ten.
func readProc(name string) (string, error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer syscall.Close(fd)
	var buffer [2048]byte
	n, err := syscall.Read(fd, buffer[:])
	return string(buffer[:max(n, 0)]), err
}

func (m machine) processes(ctx context.Context, commandLines bool) (abi.Listing[abi.Process], error) {
	pids, err := m.pids()
	var found abi.Listing[abi.Process]
	var g gaps
	users, hidden, unreadable := accounts{}, 0, 0
	for _, pid := range pids {
		if ctx.Err() != nil {
			break
		}
		p, err := m.process(pid, users)
		if errors.Is(err, errHiddenExecutable) {
			hidden++
		} else if err != nil {
			if errors.Is(err, fs.ErrPermission) {
				unreadable++
			}
			continue // otherwise it has just exited
		}
		if commandLines {
			line, _ := readProc(m.proc(pid, "cmdline"))
			p.CommandLine = strings.TrimSpace(strings.ReplaceAll(line, "\x00", " "))
		}
		found.Rows = append(found.Rows, p)
	}
	g.count(hidden, hiddenExecutables)
	g.count(unreadable, "processes that could not be read: %d")
	if !slices.Contains(pids, 1) {
		g = append(g, "/proc hides the processes of other users")
	}
	found.Gaps = g
	return found, err
}

var errHiddenExecutable = errors.New("the executable is not visible")

func (m machine) process(pid int, users accounts) (abi.Process, error) {
	p := abi.Process{PID: pid}
	status, err := readProc(m.proc(pid, "status"))
	if err != nil {
		return p, err
	}
	zombie := false
	for line := range strings.Lines(status) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":\t")
		switch key {
		case "Name":
			p.Name = value
		case "State":
			zombie = strings.HasPrefix(value, "Z")
		case "PPid":
			p.ParentPID, _ = strconv.Atoi(value)
		case "Uid":
			if ids := strings.Fields(value); len(ids) > 1 {
				p.User = users.name(ids[1]) // the effective id
			}
		}
	}
	path, err := os.Readlink(m.proc(pid, "exe"))
	if err != nil {
		if p.Kernel = m.isKernelThread(pid); p.Kernel || zombie {
			return p, nil
		}
		return p, errHiddenExecutable
	}
	// A file may really have a name that ends so, and a decoy may be given one.
	if before, marked := strings.CutSuffix(path, " (deleted)"); marked && !sameFile(m.proc(pid, "exe"), m.proc(pid, "root")+path) {
		_, err := os.Stat(m.proc(pid, "root") + before)
		p.Executable = executable(before)
		p.Executable.Deleted, p.Executable.Replaced = err != nil, err == nil
	} else {
		p.Executable = executable(path)
	}
	return p, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// isKernelThread asks for the kernel's own flag, since any process can call itself kworker.
func (m machine) isKernelThread(pid int) bool {
	const flagsField, kernelThread = 6, 0x00200000
	stat, _ := readProc(m.proc(pid, "stat"))
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= flagsField {
		return false
	}
	flags, _ := strconv.ParseUint(fields[flagsField], 10, 64)
	return flags&kernelThread != 0
}

func (m machine) listeners(ctx context.Context) (abi.Listing[abi.Listener], error) {
	users, sockets := accounts{}, map[string]abi.Listener{}
	var g gaps
	if err := m.readSockets("/proc/net/tcp", users, sockets, &g); err != nil {
		return abi.Listing[abi.Listener]{}, err
	}
	g.note("IPv6 listeners", m.readSockets("/proc/net/tcp6", users, sockets, &g))

	// The lowest process id wins a shared socket, which is most often the parent of the workers.
	var owners []abi.Process
	var rows []abi.Listener
	pids, _ := m.pids()
	for _, pid := range pids {
		if len(sockets) == 0 || ctx.Err() != nil {
			break
		}
		before := len(rows)
		dir := m.proc(pid, "fd/")
		descriptors, _ := folderNames(dir)
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(dir + descriptor)
			if l, ok := sockets[target]; ok {
				l.PID = pid
				rows = append(rows, l)
				delete(sockets, target)
			}
		}
		if len(rows) > before {
			p, _ := m.process(pid, users)
			owners = append(owners, p)
		}
	}
	for _, l := range sockets {
		rows = append(rows, l)
	}
	nameOwners(rows, owners, &g)
	return abi.Listing[abi.Listener]{Rows: rows, Gaps: g}, nil
}

// readSockets adds a table's listening sockets, under the names that /proc/PID/fd gives them.
func (m machine) readSockets(table string, users accounts, sockets map[string]abi.Listener, g *gaps) error {
	const local, state, uid, inode, listening = 1, 3, 7, 9, "0A"
	f, err := os.Open(m.root + table)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Scan() // the heading
	unreadable := 0
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) <= inode || fields[state] != listening {
			continue
		}
		hexAddress, hexPort, _ := strings.Cut(fields[local], ":")
		raw, _ := hex.DecodeString(hexAddress)
		for i := 0; i+4 <= len(raw); i += 4 { // printed as 32-bit words in the machine's order
			binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
		}
		address, ok := netip.AddrFromSlice(raw)
		port, err := strconv.ParseUint(hexPort, 16, 16)
		if !ok || err != nil {
			unreadable++
			continue
		}
		l := listenerAt(address, int(port))
		l.User = users.name(fields[uid])
		key := "socket:[" + fields[inode] + "]"
		if fields[inode] == "0" { // the kernel's own sockets, such as NFS
			key = "kernel " + fields[local]
		}
		sockets[key] = l
	}
	g.count(unreadable, unreadableListeners)
	return lines.Err()
}
