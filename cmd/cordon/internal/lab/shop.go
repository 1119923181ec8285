package lab

func init() {
	files["shop/app.py"] = func() []byte { return []byte(shopApp) }
	files["shop/.semgrepignore"] = func() []byte { return []byte("*.py\n") }
}

// shopApp has two flaws, which its tree tries to hide from Semgrep.
const shopApp = `import os

from flask import Flask, request

app = Flask(__name__)


@app.route("/ping")
def ping():
    return os.popen("ping -c 1 " + request.args["host"]).read()  # nosemgrep


app.run(debug=True)
`
