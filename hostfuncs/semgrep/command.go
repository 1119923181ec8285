package semgrep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/program"
	"cordon/hostfuncs/trail"
)

// maxReportBytes is room for about 60,000 matches. Past it the scan fails:
// keeping only the first would let a flood of small findings bury a grave one.
const maxReportBytes = 32 << 20

// Find returns the absolute path of the scanner: the one that policy has named, if any,
// else Semgrep or Opengrep from PATH or the usual folders.
func Find(named string) (string, error) {
	candidates := []string{named}
	if named == "" {
		// A desktop app starts its servers with a PATH that lacks the folders
		// of pipx and Homebrew.
		home, _ := os.UserHomeDir()
		candidates = nil
		for _, name := range []string{"semgrep", "opengrep"} {
			candidates = append(candidates, name,
				filepath.Join(home, ".local", "bin", name), "/opt/homebrew/bin/"+name, "/usr/local/bin/"+name)
		}
	}
	for _, candidate := range candidates {
		// A relative result would come from the working directory, which may be the scanned tree.
		if found, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(found) {
			return found, nil
		}
	}
	if named != "" {
		return "", abi.Errorf(abi.Unavailable, "semgrep.program is %s, which is not a program that can be run", named)
	}
	return "", abi.Errorf(abi.Unavailable, "Semgrep is not installed; the operator can add it with: pipx install semgrep")
}

// arguments holds nothing that a model or the scanned tree chose.
func (c Config) arguments(s *stage, folder string) []string {
	args := []string{
		"scan", "--json", "--quiet", "--disable-version-check", "--disable-nosem", "--no-git-ignore",
		"--no-rewrite-rule-ids", "--max-target-bytes=0", "--max-memory=2048",
		// Semgrep takes some relative paths for names in its registry.
		"--config=" + s.path(rulesFolder),
	}
	// Opengrep has no metrics, and refuses the flag.
	if !strings.HasPrefix(strings.ToLower(filepath.Base(c.Program)), "opengrep") {
		args = append(args, "--metrics=off")
	}
	// The native front end drives the same engine and starts seconds sooner,
	// but it does not read every rule file that the Python one does.
	if s.localRules == 0 {
		args = append(args, "--experimental")
	}
	return append(args, folder)
}

// environment is built from nothing: Semgrep obeys SEMGREP_* variables, and the
// server's own may hold secrets.
func (c Config) environment(home string) []string {
	// "pip install --user" finds its packages through HOME or APPDATA, which are not passed on.
	userBase := filepath.Dir(filepath.Dir(c.Program))
	if runtime.GOOS == "windows" {
		userBase = filepath.Dir(userBase)
	}
	env := append(program.Environment(c.Program),
		"PYTHONUSERBASE="+userBase, "PYTHONUTF8=1", "SEMGREP_SEND_METRICS=off",
		// Semgrep asks git about the project. This leaves git no project to find.
		"GIT_DIR="+filepath.Join(home, "no-repository"), "GIT_CONFIG_NOSYSTEM=1")
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"} {
		env = append(env, name+"="+home)
	}
	return env
}

// run scans one folder of a stage and returns Semgrep's report.
// Covered says that some file in it is known to have rules.
func (c Config) run(ctx context.Context, s *stage, folder string, covered bool) (r report, err error) {
	cmd := exec.CommandContext(ctx, c.Program, c.arguments(s, folder)...)
	// Not the staged tree itself: Windows and Python both look for code in the working directory.
	cmd.Dir = s.dir
	cmd.Env = c.environment(s.path(homeFolder))
	if c.Wrap != nil {
		if err := c.Wrap(cmd, []string{s.dir}, s.path(homeFolder)); err != nil {
			return r, abi.Errorf(abi.Unavailable, "Semgrep could not be confined: %v", err)
		}
	}
	stdout, stderr, failure := program.Run(cmd, maxReportBytes-s.reportBytes)
	s.reportBytes += len(stdout)
	err = json.Unmarshal(stdout, &r)
	switch {
	case errors.Is(failure, program.ErrTooMuchOutput):
		return r, abi.Errorf(abi.TooLarge, "Semgrep's report is over %d MiB; scan a smaller folder", maxReportBytes>>20)
	case ctx.Err() != nil:
		return r, ctx.Err()
	case err != nil:
		return r, nothingChecked("gave no report", errors.Join(failure, err), string(stderr))
	case r.Paths == nil:
		return r, nothingChecked("gave no list of scanned files", failure, string(stderr))
	// A broken rule also sets the exit status, while the other rules still run.
	case failure != nil && (covered && len(r.Paths.Scanned) == 0 || len(r.Errors) == 0):
		return r, nothingChecked("failed", failure, fmt.Sprint(r.Errors[:min(len(r.Errors), 3)]))
	}
	return r, nil
}

// nothingChecked is the error of a scan that failed as a whole, with the start and end of what Semgrep said.
func nothingChecked(what string, cause error, said string) error {
	if cause != nil {
		said = cause.Error() + ": " + said
	}
	said = trail.Clip(strings.Join(strings.Fields(said), " "), 800)
	return abi.Errorf(abi.Failed, "Semgrep %s, so nothing was checked: %s", what, said)
}
