package semgrep

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/internal/capped"
)

const (
	// maxReportBytes is room for about 60,000 matches. Past it the scan fails:
	// keeping only the first would let a flood of small findings bury a grave one.
	maxReportBytes = 32 << 20
	maxStderrBytes = 16 << 10
)

// Find returns the absolute path of the scanner: program if policy names one,
// else Semgrep or Opengrep from PATH or the usual folders.
func Find(program string) (string, error) {
	candidates := []string{program}
	if program == "" {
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
	if program != "" {
		return "", abi.Errorf(abi.Unavailable, "semgrep.program is %s, which is not a program that can be run", program)
	}
	return "", abi.Errorf(abi.Unavailable, "Semgrep is not installed; the operator can add it with: pipx install semgrep")
}

// arguments holds nothing that a model or the scanned tree chose.
func (c Config) arguments(s scratch) []string {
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
	if len(c.RuleFolders) == 0 {
		args = append(args, "--experimental")
	}
	for _, folder := range c.RuleFolders {
		args = append(args, "--config="+folder)
	}
	return append(args, sourceFolder)
}

// environment is built from nothing: Semgrep obeys SEMGREP_* variables, and the
// server's own may hold secrets.
func (c Config) environment(home string) []string {
	env := append(systemEnvironment(c.Program), "PYTHONUTF8=1", "SEMGREP_SEND_METRICS=off",
		// Semgrep asks git about the project. This leaves git no project to find.
		"GIT_DIR="+filepath.Join(home, "no-repository"), "GIT_CONFIG_NOSYSTEM=1")
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"} {
		env = append(env, name+"="+home)
	}
	return env
}

// run scans a scratch folder and returns Semgrep's report.
func (c Config) run(ctx context.Context, s scratch) (report, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &capped.Buffer{Limit: maxReportBytes, Stop: stop}, &capped.Buffer{Limit: maxStderrBytes}

	cmd := exec.Command(c.Program, c.arguments(s)...)
	// Not the staged tree itself: Windows and Python both look for code in the working directory.
	cmd.Dir = s.dir
	cmd.Env = c.environment(s.path(homeFolder))
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = time.Second // in case a stray child keeps the pipes open
	if c.Wrap != nil {
		if err := c.Wrap(cmd, append([]string{s.dir}, c.RuleFolders...), s.path(homeFolder)); err != nil {
			return report{}, abi.Errorf(abi.Unavailable, "Semgrep could not be confined: %v", err)
		}
	}
	failure := runTree(ctx, cmd)
	switch {
	case stdout.Full:
		return report{}, abi.Errorf(abi.TooLarge, "Semgrep's report is over %d MiB; scan a smaller folder", maxReportBytes>>20)
	case ctx.Err() != nil:
		return report{}, ctx.Err()
	}
	r, err := parseReport(stdout.Data)
	if err != nil {
		return r, abi.Errorf(abi.Failed, "Semgrep gave no report, so nothing was checked (%v): %s",
			errors.Join(failure, err), brief(string(stderr.Data)))
	}
	// A broken rule also sets the exit status, while the other rules still run.
	if failure != nil && (len(r.Paths.Scanned) == 0 || len(r.Errors) == 0) {
		return r, abi.Errorf(abi.Failed, "Semgrep failed, so nothing was checked (%v): %s", failure, r.complaints())
	}
	return r, nil
}
