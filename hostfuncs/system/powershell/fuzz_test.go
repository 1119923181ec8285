package powershell

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// canary stands for a password in an argument.
const canary = "canary-7f3a"

func quote(t *testing.T, text string) string {
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	return string(quoted)
}

// Errors and gaps reach a module, so they must not quote output that PowerShell cut or added to.
func FuzzStartupArgumentsStayOutOfErrors(f *testing.F) {
	for i, text := range []string{"", `"`, "WARNING: a profile\r\n", `","Name":"`, "]", "\ufeff"} {
		f.Add(text, uint16(25*i))
	}
	f.Fuzz(func(t *testing.T, text string, at uint16) {
		const form = `{"tasks":[{"Name":"a","Execute":"a.exe","Arguments":%s}],"shortcuts":[{"Arguments":%[1]s}]}`
		output := fmt.Sprintf(form, quote(t, canary+text))
		startup, err := ReadStartup([]byte(output))
		require.NoError(t, err)
		require.Len(t, startup.Tasks, 1)
		assert.Contains(t, startup.Tasks[0].Arguments, canary)
		startup.Tasks[0].Arguments = ""
		assert.Equal(t, Task{Name: "a", Execute: "a.exe"}, startup.Tasks[0])

		cut := int(at) % len(output)
		_, err = ReadStartup([]byte(output[:cut]))
		require.Error(t, err, "half an answer passed for a whole one")
		assert.NotContains(t, err.Error(), canary)
		startup, err = ReadStartup([]byte(output[:cut] + text + output[cut:]))
		assert.NotContains(t, fmt.Sprint(err, startup.Gaps), canary)
	})
}

// Neither the text of a failure nor half an answer is evidence that a defence is on or off.
func FuzzAFailureLeavesEveryStateUnknown(f *testing.F) {
	for i, reason := range []string{"", "Access is denied.", "on", `"}, "bitlocker":[1]`, "\r\nTrue"} {
		f.Add(reason, uint16(150*i))
	}
	firewall := profiles("True", "True", "True", "Block")
	healthy := `{"defender":[` + healthyDefender + `],"bitlocker":[1],` + firewall + "}"
	f.Fuzz(func(t *testing.T, reason string, at uint16) {
		const form = `{"errors":{"firewall":%s,"defender":%[1]s,"antivirusProducts":%[1]s,"bitlocker":%[1]s}}`
		for _, output := range []string{fmt.Sprintf(form, quote(t, reason)), healthy[:int(at)%len(healthy)]} {
			info := read(output)
			for _, p := range []abi.Protection{info.Firewall, info.Antivirus, info.DiskEncryption} {
				assert.Equal(t, abi.StateUnknown, p.State, output)
				assert.NotEmpty(t, p.Detail)
			}
			_, err := ReadDefender([]byte(output))
			assert.Error(t, err, output)
		}
	})
}
