package approvals

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/runtime/agents"
)

const (
	base32Digits = "abcdefghijklmnopqrstuvwxyz234567"
	base62Digits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	// noise is as random as a key.
	noise = "q7Zk2LmX9fT4vB8nR1sW6yH3"
)

func card[T string | json.RawMessage](t *testing.T, name string, value T) string {
	arguments, err := json.Marshal(map[string]T{name: value})
	require.NoError(t, err)
	shown, err := display(Call{Arguments: arguments})
	require.NoError(t, err)
	return shown[0].Value
}

func TestAPathIsNeverMasked(t *testing.T) {
	for _, path := range []string{
		"cases/ASIA-PACIFIC/payroll-2026.xlsx",
		"cases/ASIAPACIFICOPERATION",
		"sk-telecom-breach/evidence.log",
		"sk-telecom-breach-2025-report",
		"ghs_classification_and_labels",
		"cordon_release_notes_for_2026",
		"Basic InformationSecurityPolicy.pdf",
		"cases/top secret: merger2026 plan.docx",
		"password=old/payroll",
		"password=payroll.xlsx",
		`C:\cases\token=2026\notes`,
		"token=2026/part-0",
		"secret=abcd/../../payroll",
		"secret=" + noise + noise + "/../payroll",
		"secret=" + noise + "/a/b /../../payroll",
		"secret=" + noise + ".exe",
		"ghp_" + noise + noise + "/payroll",
		"samples/sk-" + noise,
		"eyJ" + noise + "/../payroll",
		"PRIVATE KEY-----/home/sam/payroll",
		"PRIVATE KEY-----\n/home/sam/payroll\n-----END",
	} {
		for _, name := range []string{"path", "input"} {
			assert.Equal(t, strconv.Quote(path), card(t, name, path), name)
		}
	}
}

func TestATargetIsNeverMasked(t *testing.T) {
	for _, c := range [][2]string{
		{"path", "password=payroll"},
		{"path", "ASIAPACIFICOPERATION"},
		{"path", "token=" + noise + noise + "/payroll"},
		{"key", "token:github2"},
		{"key", "password:bank"},
		{"target", "sk-telecom-breach.example.com"},
		{"arn", "arn:aws:secretsmanager:eu-west-1:1:secret:db-2"},
		{"credentials", "/home/sam/service"},
		{"cookie", `cases\cookies.txt`},
		{"pattern", "token: expired"},
		{"note", "basic responsibilities in ASIA-PACIFIC-OPERATIONS"},
	} {
		assert.Equal(t, strconv.Quote(c[1]), card(t, c[0], c[1]))
	}
	nested := json.RawMessage(`{"files":["a","password=payroll"],"password":"abcd","n":{"token":12345}}`)
	want := `{"files":["a","password=payroll"],"password":"[masked, 4 bytes]","n":{"token":[masked, 5 bytes]}}`
	assert.Equal(t, want, card(t, "job", nested))
}

func TestKeysStayMasked(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	draw := func(digits string, n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = digits[random.IntN(len(digits))]
		}
		return string(text)
	}
	for range 20 {
		const base64URL = base62Digits + "-_"
		token := agents.TokenPrefix + draw(base32Digits, 52)
		assert.Equal(t, `"cases/[masked, 59 bytes]"`, card(t, "path", "cases/"+token))
		for _, c := range [][2]string{
			{"", token},
			{"", "ghp_" + draw(base62Digits, 36)},
			{"", "github_pat_" + draw(base62Digits, 22) + "_" + draw(base62Digits, 59)},
			{"", "glpat-" + draw(base64URL, 20)},
			{"", "xoxb-123456789012-1234567890123-" + draw(base62Digits, 24)},
			{"", "sk-proj-" + draw(base64URL, 120)},
			{"", "sk_live_" + draw(base62Digits, 24)},
			{"", "AKIA" + strings.ToUpper(draw(base32Digits, 16))},
			{"", "AIza" + draw(base64URL, 35)},
			{"", "eyJ" + draw(base64URL, 33) + ".eyJ" + draw(base64URL, 70) + "." + draw(base64URL, 43)},
			{"Authorization: Basic ", base64.StdEncoding.EncodeToString([]byte("sam:" + draw(base62Digits, 20)))},
			{"aws_secret_access_key = ", draw(base62Digits, 20) + "/" + draw(base62Digits, 19)},
			{"api_key: ", draw("0123456789abcdef", 32)},
			{"password=", "swordfish"},
		} {
			label, key := c[0], c[1]
			for _, around := range [][2]string{{"", ""}, {"use ", " now"}, {"dir=/etc/app\n", "\nlog=a.txt"}} {
				want := strconv.Quote(around[0] + label + mask(len(key)) + around[1])
				assert.Equal(t, want, card(t, "note", around[0]+label+key+around[1]))
			}
		}

		_, private, err := ed25519.GenerateKey(source)
		require.NoError(t, err)
		der, err := x509.MarshalPKCS8PrivateKey(private)
		require.NoError(t, err)
		block := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
		for _, name := range []string{"key", "file_content"} {
			assert.Contains(t, card(t, name, block), "BEGIN PRIVATE KEY-----[masked, 68 bytes]-----END")
		}
	}
	for _, c := range [][3]string{
		{"url", "https://ghp_" + noise + "@host/a.git", "https://[masked, 28 bytes]@host/a.git"},
		{"target", "db://sam:swordfish@host/a", "db://sam:[masked, 9 bytes]@host/a"},
		{"path", "ghp_" + noise, "[masked, 28 bytes]"},
		{"command", "db -h a.example --password=abcd", "db -h a.example --password=[masked, 4 bytes]"},
		{"command", "get /a/b.txt --token=" + noise, "get /a/b.txt --token=[masked, 24 bytes]"},
	} {
		assert.Equal(t, strconv.Quote(c[2]), card(t, c[0], c[1]))
	}
	assert.Equal(t, "[masked, 25 bytes]", card(t, "secret", "/"+noise))
	assert.Equal(t, "[masked, 5 bytes]", card(t, "password", "/a.bc"))
}
