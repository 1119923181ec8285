//go:build unix

package system

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// Each of the shellForms runs PROGRAM, and has SECRET where a password could be.
var shellForms = []string{
	`PROGRAM SECRET`,
	`PROGRAM --key=SECRET -v`,
	`KEY=SECRET PROGRAM`,
	`A=/a KEY=SECRET nohup PROGRAM >SECRET 2>&1`,
	`<SECRET PROGRAM &>SECRET`,
	`export KEY=SECRET; PROGRAM`,
	`cd SECRET && exec PROGRAM SECRET`,
	`(PROGRAM SECRET)`,
	`{ PROGRAM SECRET; }`,
	`[ -f SECRET ] || PROGRAM`,
	`[[ -n $A && SECRET != $B || $C =~ (a|SECRET) ]] && PROGRAM`,
	`if ! test -e SECRET; then PROGRAM SECRET; fi`,
	`for key in SECRET SECRET; do PROGRAM "$key"; done`,
}

// A line's last command has one of the shellEndings, since a comment hides all that follows it.
var shellEndings = []string{``, ` # SECRET`, ` $(echo; SECRET)`, " `a | SECRET`", ` <<<SECRET`, ` ${A:-a;SECRET}`}

// shellQuotings each make one word of any text.
var shellQuotings = []func(text string) string{
	func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" },
	func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`").Replace(text) + `"`
	},
	func(text string) string { return `\` + strings.Join(strings.Split(text, ""), `\`) },
}

// shellLine makes a command of each byte of choices, and returns the programs that the line runs.
func shellLine(choices []byte, secret string) (line string, programs []string) {
	separators := []string{"; ", " && ", "||", " | ", " & "}
	for i, b := range choices[:min(len(choices), 8)] {
		choice := int(b)
		program := fmt.Sprint([]string{"run", "/opt/a=b/run"}[choice%2], i)
		word := shellQuotings[choice%len(shellQuotings)](secret)
		command := strings.NewReplacer("PROGRAM", program, "SECRET", word).Replace(shellForms[choice%len(shellForms)])
		line += command + separators[choice%len(separators)]
		programs = append(programs, program)
	}
	ending := shellEndings[len(choices)%len(shellEndings)]
	return line + "last -v" + strings.ReplaceAll(ending, "SECRET", canary), append(programs, "last")
}

func addShellSeeds(f *testing.F) {
	for i, text := range []string{"", " a; b ", `\`, `"`, "$(a)", "' #", "a|b&c", "%", "`", "]] ", "\r", "=", "\t"} {
		for round := range 6 {
			f.Add(slices.Repeat([]byte{byte(i + round*len(shellForms))}, 1+round), text)
		}
	}
}

func FuzzShellLinesGiveEachProgramAndNothingElse(f *testing.F) {
	addShellSeeds(f)
	f.Fuzz(func(t *testing.T, choices []byte, text string) {
		line, want := shellLine(choices, text+canary+text)
		var got []string
		for _, program := range allowed.machine(t.Context()).shellPrograms(line) {
			got = append(got, program.Path)
		}
		assert.Equal(t, want, got, line)
	})
}

func FuzzCrontabsGiveEachJobAndNoSecret(f *testing.F) {
	addShellSeeds(f)
	f.Fuzz(func(t *testing.T, choices []byte, text string) {
		text = strings.ReplaceAll(text, "\n", " ")
		secret := text + canary + text
		command, want := shellLine(choices, strings.ReplaceAll(secret, "%", ""))
		crontab := strings.Join([]string{
			"# * * * * * root " + secret,
			"TOKEN=" + secret,
			"2FA_SEED = " + secret + " a b c d " + secret,
			"*/5 0-6,22 * jan-Mar MON root " + command,
			"@reboot root input %" + secret,
		}, "\n")
		rows := allowed.machine(t.Context()).crontab("/etc/crontab", crontab, "")
		require.NotContains(t, asJSON(t, rows), canary, crontab)
		var got []string
		for _, row := range rows {
			assert.Equal(t, "root", row.User)
			got = append(got, row.Executable.Path)
		}
		assert.Equal(t, append(want, "input"), got, crontab)
	})
}

// With a field left out, each later word is read one place too early.
func FuzzACronLineThatLacksFieldsShowsNoArgument(f *testing.F) {
	for omitted := range 1 << 6 {
		f.Add(byte(omitted), "")
	}
	f.Fuzz(func(t *testing.T, omitted byte, text string) {
		var fields []string
		for i, field := range []string{"0", "3", "*", "*", "sun", "root"} {
			if omitted>>i&1 == 0 {
				fields = append(fields, field)
			}
		}
		secret := canary + strings.Join(strings.Fields(text), "")
		arguments := strings.Repeat(" "+shellQuotings[0]("-p"+secret), 7)
		for _, program := range []string{"/usr/bin/backup " + canary, "backup", "monitor"} {
			line := strings.Join(fields, " ") + " " + program + arguments
			rows := allowed.machine(t.Context()).crontab("/etc/cron.d/a", line, "")
			assert.NotContains(t, asJSON(t, rows), canary, line)
		}
	})
}

func TestACronLineThatLacksFieldsIsStillListed(t *testing.T) {
	m := allowed.machine(t.Context())
	rows := m.crontab("/etc/cron.d/a", "0 3 * * * /usr/bin/backup a\n0 3 * root backup a b c\n", "")
	job := abi.Autorun{Kind: "cron", Location: "/etc/cron.d/a"}
	assert.Equal(t, []abi.Autorun{job, job}, rows)
}
