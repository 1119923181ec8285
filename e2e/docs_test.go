package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// sources returns the files of the checkout whose names end in suffix.
func sources(t *testing.T, suffix string) map[string]string {
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(harness.Checkout(t), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && regexp.MustCompile(`^(\.git|bin|dist|target|node_modules|rules)$`).MatchString(d.Name()) {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(path, suffix) {
			text, err := os.ReadFile(path)
			found[path] = string(text)
			return err
		}
		return err
	}))
	return found
}

func TestTheDocsNameOnlyWhatExists(t *testing.T) {
	var tests strings.Builder
	for _, source := range sources(t, "_test.go") {
		tests.WriteString(source)
	}
	helps := map[string]string{}
	help := func(words ...string) string {
		key := strings.Join(words, " ")
		if _, ok := helps[key]; !ok {
			output, _ := exec.Command(harness.Binary(t), append(words, "--help")...).CombinedOutput()
			helps[key] = string(output)
		}
		return helps[key]
	}
	for page, text := range sources(t, ".md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link[1]))
			assert.NoError(t, err, page)
		}
		for _, test := range regexp.MustCompile("`((Test|Fuzz)[A-Z]\\w+)`").FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(tests.String(), "func "+test[1]+"("), "%s names %s", page, test[1])
		}
		// Every command that is shown must exist, with each of its flags.
		for _, command := range regexp.MustCompile("(?m)(?:^ *|\\$ |`)cordon ([a-z]+)(?: ([a-z]+))?([^`#|\n]*)").FindAllStringSubmatch(text, -1) {
			usage := help(command[1])
			if !assert.Contains(t, usage, "Usage:\n  cordon "+command[1], "%s shows %s", page, command[0]) {
				continue
			}
			if strings.Contains(usage, "Available Commands:") && command[2] != "" {
				usage = help(command[1], command[2])
				assert.Contains(t, usage, "Usage:\n  cordon "+command[1]+" "+command[2], "%s shows %s", page, command[0])
			}
			for _, flag := range regexp.MustCompile(` --[a-z-]+`).FindAllString(command[3], -1) {
				assert.Contains(t, usage, flag, "%s shows %s", page, command[0])
			}
		}
	}
}

// TestTheReadmesCommands runs them, in order, as a new user with an empty LM Studio would.
func TestTheReadmesCommands(t *testing.T) {
	shell, user := harness.Need(t, "sh"), harness.Tree(t, map[string]string{".lmstudio/mcp.json": "{}"})
	readme, err := os.ReadFile(filepath.Join(harness.Checkout(t), "README.md"))
	require.NoError(t, err)
	env := harness.Environ(harness.Home(t), "HOME="+user, "USERPROFILE="+user,
		"PATH="+filepath.Dir(harness.Binary(t))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	var said string
	for _, line := range regexp.MustCompile(`(?m)^cordon .*`).FindAllString(string(readme), -1) {
		cmd := exec.Command(shell, "-c", line)
		cmd.Dir, cmd.Env = user, env
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s\n%s", line, output)
		said += string(output)
	}
	verdict := regexp.MustCompile(`(?m)^"verdict".* at 20`).FindString(string(readme)) // its year is the log file's
	require.NotEmpty(t, verdict)
	assert.Contains(t, said, verdict)
	settings, err := os.ReadFile(filepath.Join(user, ".lmstudio", "mcp.json"))
	require.NoError(t, err)
	assert.Contains(t, string(settings), `"serve"`)
}
