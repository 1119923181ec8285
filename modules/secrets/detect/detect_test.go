package detect

import (
	encoding "encoding/base64"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/finding"
	"cordon/modules/secrets/fake"
)

var (
	scanned = regexp.MustCompile(MarkerPattern() + "|" + AssignedPattern)
	blank   = regexp.MustCompile(`«(\w)(\d+)»`)
)

// fill puts random text in a sample's blanks, so that no file holds anything like a real secret.
func fill(random *rand.Rand, sample string) (line string, values []string) {
	classes := map[string]string{"a": alnum, "h": `[0-9a-f]`, "U": `[A-Z2-7]`, "d": `\d`}
	return blank.ReplaceAllStringFunc(sample, func(text string) string {
		parts := blank.FindStringSubmatch(text)
		size, _ := strconv.Atoi(parts[2])
		values = append(values, fake.Matching(random, classes[parts[1]]+"{"+strconv.Itoa(size-1)+`}[2-7]`))
		return values[len(values)-1]
	}), values
}

func ruleNames(found []Secret) (names []string) {
	for _, s := range found {
		names = append(names, s.Rule)
	}
	return names
}

func TestFindsSecretsAndShowsNoPartOfThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ sample, rules string }{
		{`aws_access_key_id = AKIA«U16»`, "aws-access-key"},
		{`aws_secret_access_key = «a20»/«a19»`, "assigned-secret"},
		{`token := "ghp_«a36»"`, "github-token"},
		{`"log": "first\nghp_«a36»\nlast"`, "github-token"},
		{`git clone https://me:ghp_«a36»@github.com/a/b`, "github-token"},
		{`AKIA«U16»,sk_live_«a24» password="«a12»"`, "aws-access-key stripe-key assigned-password"},
		{`SLACK=xoxb-«d11»-«d12»-«a24»`, "slack-token"},
		{`bot«d9»:AA«a33»/getMe`, "telegram-bot-token"},
		{`«h32»-us21`, "mailchimp-key"},
		{`eyJ«a30».eyJ«a50».«a43»`, "jwt"},
		{`postgres://app:«a14»@db.internal/app`, "url-password"},
		{`curl -sS -u admin:«a12» https://host`, "curl-password"},
		{`-H "Authorization: Bearer «a32»"`, "assigned-secret"},
		{`Authorization: Token «h40»`, "assigned-secret"},
		{`const apiKey: string = '«a32»';`, "assigned-secret"},
		{`var clientSecret string = "«a32»"`, "assigned-secret"},
		{`'api_token' => "«h32»",`, "assigned-secret"},
		{`os.getenv("API_KEY", "«a32»")`, "assigned-secret"},
		{`pw = os.getenv("DB_PASSWORD", "«a12»")`, "assigned-password"},
		{`os.environ.get('DB_PASSWORD', 'W@«a8»')`, "assigned-password"},
		{`ENV DB_PASSWORD «a12»`, "assigned-password"},
		{`ENV DB_PASSWORD W@«a8»`, "assigned-password"},
		{`#define LICENSE_KEY "«a24»"`, "assigned-secret"},
		{`{\"access_token\":\"«a32»\"}`, "assigned-secret"},
		{`<add key="ClearTextPassword" value="«a12»" />`, "assigned-password"},
		{`<password>«a12»</password>`, "assigned-password"},
		{`Server=db;User Id=sa;Password=Winter«d4»!;`, "assigned-password"},
		{`PRIMARY_DB_PASSWORD: summer«d4»`, "assigned-password"},
		{`{"password": "Grüß-«d4»"}`, "assigned-password"},
		{`{"password": "Gr\u00fc\u00df-«d4»"}`, "assigned-password"},
		{"password: Gru\u0308n-«d4»", "assigned-password"},
		{`DB_PASS=Пароль£«d4»`, "assigned-password"},
		{`mysql://app:schön«a8»@db/app`, "url-password"},
		{`密钥 api_key=«a32»，请保存`, "assigned-secret"},
		{`define( 'DB_PASSWORD', 'Blog-«d4»' );`, "assigned-password"},
		{`System.setProperty("keyStorePassword", "Store-«d4»")`, "assigned-password"},
		{`"Server=db; User ID=app; Pwd=lettersOnlyHere;"`, "assigned-password"},
		{`jdbc:mysql://db/app?user=app&password=lettersonly`, "assigned-password"},
		{`$p = ConvertTo-SecureString -AsPlainText "two «a8»" -Force`, "powershell-password"},
		{`'«a12»' | convertto-securestring -asplaintext -force`, "powershell-password"},
		{`cookieSecret: "words_that_somebody_typed",`, "assigned-secret"},
		{`cryptoKey: "words_that_somebody_typed",`, "assigned-secret"},
		{`signing_key = "«a700»"`, "assigned-secret"},
		{`"key": "-----BEGIN ` + `PRIVATE KEY-----\n«a64»\n«a64»"`, "private-key"},
	} {
		line, values := fill(random, c.sample)
		found := Find(Line{Text: line})
		assert.Equal(t, strings.Fields(c.rules), ruleNames(found), c.sample)
		assert.Regexp(t, scanned, line, "the scan would not hand this line over")
		for _, s := range found {
			for _, value := range values {
				assert.NotContains(t, s.Masked, value[:4], c.sample)
				assert.NotContains(t, s.Masked, value[len(value)-4:], c.sample)
			}
		}
	}
}

func TestIgnoresWhatIsNoSecret(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, sample := range []string{
		`AKIA«U9»EXAMPLE`, `ghp_` + strings.Repeat("x", 36), `ghp_` + strings.Repeat("01", 18), `AKIA«U17»`, `xAKIA«U16»`,
		`«a50»+AKIA«U16»/«a50»`, `task-«a48»`,
		`password = "${DB_PASSWORD_2}"`, `password: "{{ vault_pw1 }}"`, `api_key = "<your-key-123456>"`, `password = "changeme123"`,
		`password = readPassword2(prompt)`, `password := password2`, `c.PrivateKey = ` + `testRSA2048PrivateKey`,
		`passwordLabel = "Enter#1password"`, `password_file = "/run/secrets/db1"`, `key_id = "«a20»"`, `publicKey = "«a40»"`,
		`IOCTL_KEY = 0xc0406618`, `key = "TLS_AES_128_GCM_SHA256"`, `author = "«a20»"`, `if token == "«a20»"`,
		`os.getenv("DB_PASSWORD", "changeme1")`, `pick("password", "field2a")`, `ENV DB_PASSWORD $PASSWORD_2`, `ENV DB_PASSWORD base64 encoded`,
		`password_rule = "^(?=.*[a-z])(?=.*[0-9])(?=.*[!@#$%^&*]).{8,64}$"`, `secret = "$(cat-secret-number-1)&&$(another-command)+%s"`,
		`password = "must be 8 characters"`, `https://user:${PASS}@host`, `https://host:8080/a@b`, `Basic Authentication`,
		`"parse-passwd": "^1.0.0"`, `"password-hash-x": "~2.1.x"`, `get "reset_password" => "password_resets#edit"`,
		`"password": "密码至少8个字符"`, `"password": "Passwörter"`, `"password": "Passw\u00f6rter"`,
		`"Server=db;Password={password};"`, `f(a; password=variable)`,
		`ConvertTo-SecureString $typed -AsPlainText -Force; echo "done now"`,
		`ConvertTo-SecureString "01000000d08c9ddf"`,
		`ConvertTo-SecureString "$env:PW" -AsPlainText`, `ConvertTo-SecureString (Read-Host "Password") -AsPlainText`,
		`JwtSecret = "jwt_secret"`, `jwtSecret: "APP_JWT_SECRET"`, `sessionKey = "current_user"`,
		`const header = "-----BEGIN RSA ` + `PRIVATE KEY-----"`,
	} {
		line, _ := fill(random, sample)
		assert.Empty(t, Find(Line{Text: line, InCode: true}), sample)
	}
}

func TestSeveritySaysWhatASecretOpens(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	for sample, want := range map[string]finding.Severity{
		`secret_key_base: «h128»`: finding.High, `api_key = "«a32»"`: finding.High,
		`Server=db;Uid=sa;Password=Winter«d4»!;`: finding.High,
		`password: summer«d4»`:                   finding.Medium, `key = "«a32»"`: finding.Low,
	} {
		line, _ := fill(random, sample)
		found := Find(Line{Text: line})
		require.Len(t, found, 1, sample)
		assert.Equal(t, want, found[0].Severity, sample)
	}
}

func TestEveryTokenRuleFiresAndIsScannedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, rule := range tokenRules {
		for marker := range strings.SplitSeq(rule.markers, "|") {
			token := fake.Matching(random, alnum+"{"+strconv.Itoa(rule.lead)+"}"+regexp.QuoteMeta(marker)+rule.body)
			assert.Equal(t, []string{rule.name}, ruleNames(Find(Line{Text: `use("` + token + `")`})), token)
			assert.Regexp(t, scanned, token)
		}
	}
}

func TestRandomKeysAreRarelyTakenForWords(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, pattern := range []string{alnum + "{32}", `[a-z0-9]{32}`, `[0-9a-f]{32}`, `[A-Za-z0-9+/]{40}`} {
		missed := 0
		for range 1000 {
			if len(Find(Line{Text: `api_key = "` + fake.Matching(random, pattern) + `"`, InCode: true})) == 0 {
				missed++
			}
		}
		assert.Less(t, missed, 20, pattern)
	}
}

func TestDjangoKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	for _, prefix := range []string{"", "django-insecure-"} {
		missed := 0
		for range 1000 {
			line := "SECRET_KEY = '" + prefix + fake.Matching(random, `[a-z0-9!@#$%^&*()_=+-]{50}`) + "'"
			if len(Find(Line{Text: line, InCode: true})) == 0 || !scanned.MatchString(line) {
				missed++
			}
		}
		assert.Less(t, missed, 20, prefix)
	}
}

func TestPrivateKeyNeedsItsBody(t *testing.T) {
	body, _ := fill(rand.New(rand.NewPCG(9, 10)), "«a64»\n«a64»")
	header := "-----BEGIN EC " + "PRIVATE KEY-----"
	find := func(text, following string) []string {
		return ruleNames(Find(Line{Text: text, Following: func() string { return following }}))
	}
	key := []string{"private-key"}
	assert.Equal(t, key, find(header, body))
	assert.Equal(t, key, find(header, "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n"+body))
	assert.Equal(t, key, find("data: "+encoding.StdEncoding.EncodeToString([]byte(header+"\n"+body)), ""))
	assert.Equal(t, key, find("PuTTY-User-Key-"+"File-3: ssh-ed25519", "Encryption: none"))
	assert.Empty(t, find(header, "...\n-----END EC PRIVATE KEY-----\n"+body))
	assert.Empty(t, find("-----BEGIN CERTIFICATE-----", body))
}

func TestANameThatCouldBeASecretIsMasked(t *testing.T) {
	line, values := fill(rand.New(rand.NewPCG(11, 12)), `«h30»_token = "«a32»"`)
	found := Find(Line{Text: line})
	require.Len(t, found, 1)
	assert.NotContains(t, found[0].Masked, values[0])
}

// FuzzFind checks that the scan's patterns never hide a line in which Find would find something.
func FuzzFind(f *testing.F) {
	random := rand.New(rand.NewPCG(13, 14))
	for _, sample := range []string{`key = "«a32»"`, `pwd: a«d6»`, `x://u:«a9»@h`, `ghp_«a36»`,
		`curl -u a:«a9»`, `secret(b'«a20»')`, `«h32»-us1`,
		`jwt_key = "some_typed_words"`, `uid=a;pwd=letters`, `'«a9»'|ConvertTo-SecureString -AsPlainText`,
		`a.secret || "«a9»"`, `${pwd:-«a9»}`, `mysql -p«a9»`, `PASSWORD '«a9»'`, `IDENTIFIED BY a«a9»`,
		`jwt.sign({a: ","}, "«a9»")`, `secret: 'two words'`, `a[ 'pwd' ] = '«a9»'`} {
		line, _ := fill(random, sample)
		f.Add(line, true)
	}
	f.Fuzz(func(t *testing.T, text string, inCode bool) {
		text = strings.ReplaceAll(text, "\n", " ")
		for _, s := range Find(Line{Text: text, InCode: inCode}) {
			require.True(t, 0 <= s.Start && s.Start < s.end && s.end <= len(text))
			require.Contains(t, s.Masked, "****")
			require.Regexp(t, scanned, text)
		}
	})
}
