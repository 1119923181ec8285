//go:build unix

package system

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// machineOf builds a machine in a folder. A content of "-> target" makes a link.
func machineOf(t *testing.T, files map[string]string) *machine {
	m := Config{}.machine(t.Context())
	m.root = t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(m.root+name), 0o700))
		if target, link := strings.CutPrefix(content, "-> "); link {
			require.NoError(t, os.Symlink(target, m.root+name))
		} else {
			require.NoError(t, os.WriteFile(m.root+name, []byte(content), 0o700))
		}
	}
	return m
}

func TestShellLinesGiveProgramsAndNoArguments(t *testing.T) {
	for line, want := range map[string]string{
		`backup --password S`:                         "backup",
		`PGPASSWORD=S pg_dump db | gzip > S 2>&1`:     "pg_dump gzip",
		`KEY='a; S' OTHER="b && S" run`:               "run",
		`cd / && run-parts --report S`:                "run-parts",
		`test -x S || { cd / && run-parts S; }`:       "run-parts",
		`[ -x S ] && if [ ! -d S ]; then clean S; fi`: "clean",
		`curl -u 'me:x|S' "https://h/?a=1&S" a\;S|sh`: "curl sh",
		`2>S >S run &>S`:                              "run",
		`"/opt/my app/run" S # ; S`:                   "/opt/my app/run",
		`mysql -p$(echo a; S) db`:                     "mysql",
		"KEY=`S` run":                                 "run",
		"run `S`; next":                               "run next",
		`${A:-S} S; $(S) S; next`:                     "  next",
		`run "a $(b ";" S)"`:                          "run",
		`run $'a\'; S'`:                               "run",
		`run ${A:-a;S}`:                               "run",
		`run <<<S; next`:                              "run next",
		`run <(S) >(S) $((S))`:                        "run",
		`$HOME/my\ app/run S`:                         "$HOME/my app/run",
		"run \xff S":                                  "run",
		`export KEY=S; for p in S; do run; done`:      "run",
		`run; case S in a) b;; S) c;; esac`:           "run b c",
		`run; 'S`:                                     "run",
	} {
		var got []string
		for _, program := range allowed.machine(t.Context()).shellPrograms(line) {
			got = append(got, program.Path)
		}
		assert.Equal(t, want, strings.Join(got, " "), line)
	}
}

// Whatever a quoted argument holds, it stays an argument.
func FuzzQuotedArgumentsStayHidden(f *testing.F) {
	for _, seed := range []string{"a; b", `\`, `"`, "$(a)", "' #", "a|b&c", "%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, argument string) {
		m := allowed.machine(t.Context())
		programs := m.shellPrograms("run '" + strings.ReplaceAll(argument, "'", `'\''`) + "'")
		require.Len(t, programs, 1)
		assert.Equal(t, "run", programs[0].Path)
	})
}

func TestCrontabs(t *testing.T) {
	m := machineOf(t, map[string]string{
		"/usr/bin/backup": "",
		"/bin/sh":         "",
		"/etc/crontab": "# m h dom mon dow user command\nTOKEN=" + canary + " a b c d e f g\n" +
			"17 *\t* * *\troot\t/usr/bin/backup --key " + canary + " >/tmp/log\r\n" +
			"0 1 * * * root [ -x /opt/optional ] && /opt/optional\n5 4 *\n",
		"/spool/ana": "@reboot cd /tmp && ./miner\n*/5 * * * * /bin/sh /dev/shm/a.sh\n0 0 * * 0 /opt/gone%x;" + canary + "\n@daily $(hidden)\n",
	})
	require.NoError(t, syscall.Mkfifo(m.root+"/spool/pipe", 0o600))
	require.NoError(t, os.WriteFile(m.root+"/spool/huge", make([]byte, maxConfigBytes+1), 0o600))
	job := func(file, trigger, user string, e abi.Executable) abi.Autorun {
		return abi.Autorun{Kind: "cron", Location: file, Trigger: trigger, User: user, Executable: e}
	}
	assert.Equal(t, []abi.Autorun{
		job("/etc/crontab", "17 * * * *", "root", abi.Executable{Path: "/usr/bin/backup"}),
		job("/etc/crontab", "0 1 * * *", "root", abi.Executable{Path: "/opt/optional"}),
		job("/spool/ana", "@reboot", "ana", abi.Executable{Path: "./miner", Temporary: true}),
		job("/spool/ana", "*/5 * * * *", "ana", abi.Executable{Path: "/bin/sh", TemporaryArgument: true}),
		job("/spool/ana", "0 0 * * 0", "ana", abi.Executable{Path: "/opt/gone", Deleted: true}),
		job("/spool/ana", "@daily", "ana", abi.Executable{}),
	}, m.cron("/spool", "/absent"))
	assert.Equal(t, []string{
		"cron lines whose program could not be told from its arguments: 1",
		"/spool/huge: larger than 1 MiB", "/spool/pipe: not a regular file",
	}, m.sentences())
}

func TestAnArgumentIsNotTakenForTheProgram(t *testing.T) {
	m := machineOf(t, map[string]string{"/usr/bin/php": ""})
	for _, c := range []struct{ owner, line, want string }{
		// A line of the system's that lacks its user.
		{"", "* * * * * backup SECRET", ""},
		{"", "@daily backup a/SECRET", ""},
		{"", "* * * * * backup 'SECRET' | gzip", " gzip"},
		{"", "* * * * * KEY=SECRET backup", ""},
		{"", "* * * * * backup>SECRET now", ""},
		// A line that lacks a field of its schedule, and whose program starts as one might.
		{"ana", "* * * * monitor SECRET", ""},
		{"ana", "* * * * 7z SECRET", ""},
		{"", "* * * * decrypt root SECRET", ""},
		// Whole lines.
		{"ana", "* * * * * backup SECRET", "backup"},
		{"ana", "0 4 1,15 Jan-march sunday backup SECRET", "backup"},
		{"", "* * * * * root backup SECRET", "backup"},
		{"", "* * * * * www-data php SECRET", "php"},
		{"", "* * * * * www-data /opt/gone SECRET", "/opt/gone"},
		{"", "* * * * * www-data cd /srv && ./run SECRET", "./run"},
	} {
		rows := m.crontab("/a", c.line, c.owner)
		require.NotEmpty(t, rows, c.line)
		assert.NotContains(t, asJSON(t, rows), "SECRET", c.line)
		var programs []string
		for _, row := range rows {
			programs = append(programs, row.Executable.Path)
		}
		assert.Equal(t, c.want, strings.Join(programs, " "), c.line)
	}
	assert.Equal(t, []string{"cron lines whose program could not be told from its arguments: 8"}, m.sentences())
}

func TestAVeryLongCronLineIsCutShortAndSaysSo(t *testing.T) {
	for _, part := range []string{"a;", "a|", "a&&", "(", "$(a);", "a \"$("} {
		m := machineOf(t, nil)
		rows := m.crontab("/a", "@daily "+strings.Repeat(part, maxConfigBytes/len(part)/8)+"a", "ana")
		assert.NotEmpty(t, rows, part)
		assert.LessOrEqual(t, len(rows), maxProgramsInLine, part)
		assert.NotEmpty(t, m.sentences(), part)
	}
}

func TestWindowsOnlyQueriesSaySo(t *testing.T) {
	for _, err := range []error{second(allowed.Defender(t.Context())), second(allowed.Events(t.Context(), abi.EventsRequest{Channel: "System"}))} {
		assert.Equal(t, abi.Unavailable, abi.CodeOf(err))
		assert.ErrorContains(t, err, "only on Windows")
	}
}
