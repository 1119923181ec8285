package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func init() { suites["dashboard"] = dashboardSuite }

// dashboardSuite has dashboard.js time the Cases tab on a large case.
func dashboardSuite() {
	chromium, hasChromium := rival("chromium", "apt install chromium")
	node, hasNode := rival("node", "apt install nodejs")
	tools := cmp.Or(os.Getenv("TOOLS"), filepath.Join(must(os.UserHomeDir()), ".cache", "cordon-ci"))
	packages := filepath.Join(tools, "browser", "node_modules")
	if _, err := os.Stat(packages); err != nil || !hasChromium || !hasNode {
		fmt.Println("NOT MEASURED: it needs what .ci/install.d/browser.sh installs")
		return
	}
	env := []string{"CORDON_HOME=" + filepath.Join(folder("dashboard"), "state")}
	serveLargeCase(env).close()
	check(cordon(env, "case", "list").Run()) // compiles the module

	dashboard := cordon(env, "dashboard")
	dashboard.Stderr = nil
	out := bufio.NewReader(must(dashboard.StdoutPipe()))
	check(dashboard.Start())
	defer func() {
		check(dashboard.Process.Kill())
		_ = dashboard.Wait() // it reports the kill
	}()
	link, _, err := out.ReadLine()
	check(err)
	browser := exec.Command(node, "scripts/bench/dashboard.js", chromium, string(link))
	browser.Env = append(os.Environ(), "NODE_PATH="+packages)
	browser.Stdout, browser.Stderr = os.Stdout, os.Stderr
	check(browser.Run())
}
