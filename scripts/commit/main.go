// Command commit prints the commit that the current folder is a checkout of, for `cordon version`. It adds "-modified"
// if a file differs or is new, and prints "unknown" if git cannot tell.
//
// Go's own stamp would do, but it also holds the nearest tag, so tagging a release would change its bytes.
package main

import (
	"fmt"
	"os/exec"
	"strings"
)

func main() { fmt.Println(commit(".")) }

func commit(checkout string) string {
	git := func(args ...string) (string, error) {
		// Naming the repository keeps git from finding another in a folder above.
		cmd := exec.Command("git", append([]string{"--git-dir=.git"}, args...)...)
		cmd.Dir = checkout
		output, err := cmd.Output()
		return strings.TrimSpace(string(output)), err
	}
	head, err := git("rev-parse", "HEAD")
	if err != nil {
		return "unknown"
	}
	changes, err := git("status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return "unknown"
	}
	if changes != "" {
		return head + "-modified"
	}
	return head
}
