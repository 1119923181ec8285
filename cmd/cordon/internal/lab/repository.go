package lab

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// The repository of a small shop, and advisories for its made-up packages.
func init() {
	for name, text := range map[string]string{
		"repo/Dockerfile":        dockerfile,
		"repo/compose.yaml":      compose,
		"repo/deploy/shop.yaml":  deployment,
		"repo/chart/worker.yaml": chart,
		"repo/requirements.txt":  "lab-templates==2.4.0\nlab-images==9.1.0\nlab-http==3.2.1\nlab-queue>=1.0\n",
		"repo/web/yarn.lock":     "# yarn lockfile v1\n\nlab-widgets@^1.0.0:\n  version \"1.4.2\"\n",
	} {
		files[name] = func() []byte { return []byte(text) }
	}
	files["repo/shop/settings.py"] = func() []byte {
		const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz234567"
		return fmt.Appendf(nil, settings, "AKIA"+madeUp(letters[:26], 16), madeUp(letters, 40), madeUp(letters, 14))
	}
	files["repo/.env"] = func() []byte { return []byte("SESSION_SECRET=" + madeUp("0123456789abcdef", 32) + "\n") }

	addAdvisory("LAB-2026-1", "lab-templates", "2.4.3", "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", "A template can escape its sandbox and run code")
	addAdvisory("LAB-2026-2", "lab-images", "9.2.0", "CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:U/C:N/I:N/A:H", "A crafted image exhausts memory")
	addAdvisory("LAB-2026-3", "lab-http", "3.0.0", "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N", "Redirects leak the Authorization header")
}

// madeUp builds a secret when the lab is written, so that the source holds nothing like one.
func madeUp(alphabet string, length int) string {
	random := rand.New(rand.NewPCG(uint64(length), 1))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func addAdvisory(id, name, fixed, vector, summary string) {
	files["advisories/"+id+".json"] = func() []byte {
		return fmt.Appendf(nil, advisory, id, time.Now().UTC().Format(time.RFC3339), summary, vector, name, fixed)
	}
}

const advisory = `{
  "id": %q,
  "modified": %q,
  "summary": %q,
  "severity": [{"type": "CVSS_V3", "score": %q}],
  "affected": [{
    "package": {"ecosystem": "PyPI", "name": %q},
    "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": %q}]}]
  }]
}
`

const settings = `import os

DEBUG = False
SECRET_KEY = os.environ["SESSION_SECRET"]

AWS_ACCESS_KEY_ID = "%s"
AWS_SECRET_ACCESS_KEY = "%s"
DATABASE_URL = "postgres://shop:%s@db.shop.test/shop"
`

const dockerfile = `FROM python:latest
WORKDIR /app
COPY . .
RUN pip install -r requirements.txt
CMD ["python", "-m", "shop"]
`

const compose = `services:
  shop:
    build: .
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
`

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  template:
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: web
          image: registry.example.com/shop:1.8.0
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL], add: [NET_ADMIN]}
`

const chart = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-worker
`
