package system

import (
	"cmp"
	"fmt"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/mgr"

	"cordon/hostfuncs/abi"
)

func (m *machine) services() (rows []abi.Service, _ error) {
	// mgr.Connect asks for every right, which only an administrator has.
	manager, err := windows.OpenSCManager(nil, nil, windows.SC_MANAGER_CONNECT|windows.SC_MANAGER_ENUMERATE_SERVICE)
	if err != nil {
		return nil, fmt.Errorf("the service manager: %w", err)
	}
	defer func() { _ = windows.CloseServiceHandle(manager) }()
	names, err := (&mgr.Mgr{Handle: manager}).ListServices()
	for _, name := range names {
		if m.ctx.Err() != nil {
			break
		}
		service := serviceSettings(name)
		service.State, service.PID = serviceState(manager, name)
		if service.Executable.Path == "" {
			m.count("services whose executable this user cannot see, so that its risks are unknown")
		}
		rows = append(rows, service)
	}
	return rows, err
}

func serviceState(manager windows.Handle, name string) (state string, pid int) {
	handle, err := windows.OpenService(manager, windows.StringToUTF16Ptr(name), windows.SERVICE_QUERY_STATUS)
	if err != nil {
		return "unknown", 0
	}
	service := &mgr.Service{Handle: handle}
	defer service.Close()
	status, err := service.Query()
	if err != nil {
		return "unknown", 0
	}
	states := map[svc.State]string{svc.Running: "running", svc.Stopped: "stopped", svc.Paused: "paused"}
	return cmp.Or(states[status.State], "changing"), int(status.ProcessId)
}

// serviceSettings reads the registry, because mgr's Config fails for any service whose description is broken.
func serviceSettings(name string) abi.Service {
	key := `SYSTEM\CurrentControlSet\Services\` + name
	command, _ := machineValue(key, "ImagePath", registry.Key.GetStringValue)
	service := abi.Service{Name: name, Start: "unknown", Executable: commandProgram(command)}
	service.User, _ = machineValue(key, "ObjectName", registry.Key.GetStringValue)
	if start, err := machineValue(key, "Start", registry.Key.GetIntegerValue); err == nil {
		starts := map[uint64]string{windows.SERVICE_DEMAND_START: "manual", windows.SERVICE_DISABLED: "disabled"}
		service.Start = cmp.Or(starts[start], "automatic")
	}
	return service
}
