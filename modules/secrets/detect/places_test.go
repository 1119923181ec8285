package detect

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindsDefaultsAndArguments(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 20))
	for rule, samples := range map[string][]string{
		"assigned-secret": {
			`const JWT_SECRET = process.env.JWT_SECRET || "«a20»";`, `const s = process.env.API_KEY ?? '«a20»'`,
			`jwt.sign(u, process.env["JWT_SECRET"] || "«a20»")`, `const apiKey = options.k || "«a20»"`,
			`ENV["API_TOKEN"] ||= "«a20»"`, `ENV.fetch("API_TOKEN") { "«a20»" }`, `ENV.fetch("API_TOKEN", "«a20»")`,
			`getenv('API_KEY') ?: '«a20»'`, `env('API_KEY', '«a20»')`, `os.getenv("API_KEY") or "«a20»"`,
			`os.getenv("API_KEY", default="«a20»")`, `env::var("API_KEY").unwrap_or("«a20»")`,
			`@Value("${jwt.secret:«a20»}")`, `@Value("${app.api-key:«a20»}")`, `x="${API_TOKEN:-«a20»}"`,
			`  secret: 'keyboard cat',`, `app.secret_key = "somewords"`, `s = process.env.APP_SECRET || "two words"`,
		},
		"assigned-password": {
			`$_APP[ 'db_password' ] = 'p@«a6»';`, `password: ${DB_PW:summer«d4»}`, `: ${DB_PASSWORD:=summer«d4»}`,
			`process.env.DB_PASSWORD || "lettersonly"`,
		},
		"command-password": {
			`mysql -uroot -p«a10» db`, `mysqldump -u a -p'«a10»' db`, `sshpass -p "«a9»" ssh -p 2222 a`,
			`docker login -u a --password «a10»`, `docker login -u a -p «a10» host`, `redis-cli -a «a10» ping`,
			`CMD ["app", "--password", "«a10»"]`, `redis-server --requirepass «a10»`,
			`command: ["redis-server","--requirepass","«a10»"]`,
			`RUN echo 'root:«a10»' | chpasswd`, `echo app:«a10»|sudo /usr/sbin/chpasswd`, `ldapsearch -x -w «a10» uid`,
		},
		"sql-password": {
			`CREATE USER app WITH PASSWORD '«a10»';`, `alter role app password 'lettersonly'`, `  PASSWORD '«a10»';`,
			`CREATE USER 'a'@'%' IDENTIFIED BY '«a10»';`, `ALTER USER a IDENTIFIED WITH sha2 BY '«a10»';`,
			`CREATE USER a IDENTIFIED BY p«a10»;`, `CREATE LOGIN a WITH PASSWORD = N'«a10»'`,
		},
		"signing-key": {
			`jwt.sign(u,"«a20»");`, `jwt.sign({a: f(1, 2), b: ","}, 'secret', {})`,
			`jwt.encode(claims, "«a20»", algorithm="HS256")`, `t.SignedString([]byte("«a20»"))`,
		},
	} {
		for _, sample := range samples {
			line, values := fill(random, sample)
			found := Find(Line{Text: line, InCode: true})
			if !assert.Equal(t, []string{rule}, ruleNames(found), sample) {
				continue
			}
			assert.Regexp(t, scanned, line, "the scan would not hand this line over")
			for _, value := range values {
				assert.NotContains(t, found[0].Masked, value[:4], sample)
				assert.NotContains(t, found[0].Masked, value[len(value)-4:], sample)
			}
			// A line may be cut anywhere.
			for end := range len(line) {
				for _, s := range Find(Line{Text: line[:end], InCode: true}) {
					assert.LessOrEqual(t, s.end, end, sample)
				}
			}
		}
	}
}

func TestIgnoresDefaultsAndArgumentsThatAreNoSecret(t *testing.T) {
	for line := range strings.Lines(`process.env.JWT_SECRET || ""
		process.env.SECRET_NAME || "prod-db-1"
		process.env.JWT_SECRET || "changeme123"
		if (!password || "admin123" == user) {
		${DB_PASSWORD:?must-be-set-1}
		${DB_PASSWORD:-$OTHER_2}
		${API_TOKEN:100:200}
		secret: 'Client secret'
		either "password" or "1password"
		secret = "my-secret-name"
		mysql -u root -p database1
		mysql -p"$DB_PASSWORD"
		mysql -e x && mkdir -pv folder
		docker run --name mysql -p3306:3306 image
		sshpass -e ssh -p 2222 host
		echo "root:$ROOT_PASSWORD" | chpasswd
		docker login --password-stdin
		CMD ["app","--password","--port8080"]
		use the --password option
		CREATE USER a PASSWORD '%s'
		"CREATE USER a PASSWORD '" + typed + "'"
		wrong password 'abc123' for a
		a file identified by sha256 alone
		jwt.sign(u, key, {algorithm: "HS256"})
		jwt.sign(u); f(a, "literal1")`) {
		assert.Empty(t, Find(Line{Text: strings.TrimSpace(line), InCode: true}), line)
	}
}
