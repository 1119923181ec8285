package semgrep

import (
	"context"
	"path/filepath"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/data"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

// Family is semgrep.scan.
var Family = hostfuncs.Table{
	hostfuncs.Define(abi.SemgrepScan, hostfuncs.SeesContent|hostfuncs.RunsProgram|files.Opening, hostfuncs.Descriptor{
		Outside: true,
		Reach: func(s *hostfuncs.Settings, scope hostfuncs.Scope) hostfuncs.Reach {
			if !s.Semgrep.Enabled {
				return hostfuncs.Reach{Off: "semgrep.enabled is false"}
			}
			return files.Reach(s, scope)
		},
		Time: func(s *hostfuncs.Settings) time.Duration { return time.Duration(s.Semgrep.Seconds) * time.Second },
		Unusable: func(s *hostfuncs.Settings) bool {
			_, err := Find(s.Semgrep.Program)
			return !s.Semgrep.Enabled || err != nil
		},
		// What cannot be removed is private, and each scan tries again.
		Tidy: func(s *hostfuncs.Settings) { _ = sweep(staging(s)) },
		Funcs: []hostfuncs.Func{hostfuncs.Handle("semgrep_scan",
			"Have the host run Semgrep on a path under the roots, and get the findings with their lines.", scan)},
	}),
}

// staging holds the copies that Semgrep scans.
func staging(s *hostfuncs.Settings) string { return filepath.Join(s.DataDir(), "semgrep") }

var runnerOf = hostfuncs.OpenOnce(func(e *hostfuncs.Env) func() (*Runner, error) {
	program, err := Find(e.Semgrep.Program)
	config := Config{Program: program, RuleFolders: e.Semgrep.Rules, Staging: staging(e.Settings), Wrap: e.Confine}
	config.Installed = func(ctx context.Context, use func(*files.Session) error) error {
		c := &hostfuncs.Call{Env: e, Ctx: ctx}
		defer c.Close()
		set, err := data.Open(c, "semgrep")
		if err != nil {
			return err
		}
		return use(set)
	}
	runner := &Runner{Config: config}
	return func() (*Runner, error) { return runner, err }
})

func scan(c *hostfuncs.Call, r abi.SemgrepRequest) (response abi.SemgrepResponse, err error) {
	if !c.Env.Semgrep.Enabled {
		return response, trail.Faultf("semgrep_off", abi.Denied,
			"policy turns Semgrep off; the operator turns it on with semgrep.enabled")
	}
	runner, err := runnerOf(c.Env)()
	if err != nil {
		return response, err
	}
	// The scan ends before the call does, which leaves time to remove the copy and say why.
	ctx, cancel := context.WithDeadline(c.Ctx, c.WrapUp)
	defer cancel()
	response, err = runner.Scan(ctx, files.Of(c), r)
	c.Trail.Update(func(d *trail.Details) { d.Files += response.Scanned })
	return response, err
}
