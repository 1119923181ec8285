package powershell

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		startup := Read([]byte(output), nil)
		require.Len(t, startup.Tasks, 1)
		assert.Contains(t, startup.Tasks[0].Arguments, canary)
		startup.Tasks[0].Arguments = ""
		assert.Equal(t, Task{Name: "a", Execute: "a.exe"}, startup.Tasks[0])

		cut := int(at) % len(output)
		half := Read([]byte(output[:cut]), nil)
		require.True(t, half.Tasks == nil && half.Shortcuts == nil, "half an answer passed for a whole one")
		for _, damaged := range []Answer{half, Read([]byte(output[:cut]+text+output[cut:]), nil)} {
			assert.NotContains(t, damaged.Why("tasks")+damaged.Why("shortcuts"), canary)
		}
	})
}

// Neither the text of a failure nor half an answer is a status.
func FuzzAFailureGivesNoDefenderStatus(f *testing.F) {
	for i, reason := range []string{"", "Access is denied.", "on", `"}, "defender":[{}]`, "\r\nTrue"} {
		f.Add(reason, uint16(15*i))
	}
	const healthy = `{"defender":[{"mode":"Normal","service":true,"real_time":true}],"errors":{}}`
	f.Fuzz(func(t *testing.T, reason string, at uint16) {
		failed := `{"errors":{"defender":` + quote(t, reason) + "}}"
		for _, output := range []string{failed, healthy[:int(at)%len(healthy)]} {
			answer := Read([]byte(output), nil)
			assert.Empty(t, answer.Defender, output)
			assert.NotEmpty(t, answer.Why("defender"))
		}
	})
}
