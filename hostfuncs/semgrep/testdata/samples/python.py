import ast, hashlib, json, os, pickle, shlex, subprocess, tempfile

import jwt, requests, yaml
from flask import Flask, render_template_string, request, send_file
from werkzeug.utils import secure_filename

app = Flask(__name__)


def find_user(db):
    name = request.args.get("name")
    query = "SELECT * FROM users WHERE name = '" + name + "'"
    # ruleid: python-sql-injection, python-sql-formatted
    db.execute(query)
    # ok: python-sql-injection
    db.execute("SELECT * FROM users WHERE name = ?", (name,))


@app.route("/orders/<order>")
def show_order(order):
    query = "SELECT * FROM orders WHERE id = " + order
    # ruleid: python-sql-injection, python-sql-formatted
    store.execute(query)


@app.route("/items/<int:item>")
def show_item(item):
    query = "SELECT * FROM items WHERE id = %d" % item
    # ok: python-sql-injection
    store.execute(query)


def lookup(db, name, table):
    # ruleid: python-sql-formatted
    db.execute(f"SELECT * FROM users WHERE name = '{name}'")
    # ruleid: python-sql-formatted
    db.execute("SELECT * FROM users WHERE name = '%s'" % name)
    # ruleid: python-sql-formatted
    db.execute("DELETE FROM users WHERE id = " + name)
    # ok: python-sql-formatted
    db.execute(f"SELECT * FROM {table} WHERE name = %s", (name,))


def ping():
    host = request.form["host"]
    # ruleid: python-command-injection, python-shell-variable
    os.system("ping -c 1 " + host)
    # ok: python-command-injection
    subprocess.run(["ping", "-c", "1", "--", host])


def archive(folder):
    # ruleid: python-shell-variable
    subprocess.run(f"tar cf out.tar {folder}", shell=True)
    # ok: python-shell-variable
    subprocess.run("sync && date", shell=True)
    # ok: python-shell-variable
    os.system("du " + shlex.quote(folder))


def calculate():
    # ruleid: python-code-injection, python-eval-variable
    eval(request.args["sum"])
    # ok: python-code-injection
    ast.literal_eval(request.args["sum"])


def setting(text, model):
    # ruleid: python-eval-variable
    eval(text)
    # ok: python-eval-variable
    eval("1 + 1")
    # ok: python-eval-variable
    model.eval()


def greet():
    name = request.args["name"]
    # ruleid: python-template-injection, python-template-variable
    render_template_string(f"<p>Hello {name}</p>")
    # ok: python-template-injection
    render_template_string("<p>Hello {{ name }}</p>", name=name)


def download():
    name = request.args["file"]
    # ruleid: python-path-traversal
    send_file(os.path.join("uploads", name))
    # ok: python-path-traversal
    send_file(os.path.join("uploads", secure_filename(name)))


def restore():
    # ruleid: python-pickle-request
    pickle.loads(request.get_data())
    # ok: python-pickle-request
    json.loads(request.get_data())


def configure(text):
    # ruleid: python-yaml-unsafe-load
    yaml.load(text, Loader=yaml.Loader)
    # ruleid: python-yaml-unsafe-load
    yaml.load(text)
    # ok: python-yaml-unsafe-load
    yaml.load(text, Loader=yaml.SafeLoader)


def fetch():
    # ruleid: python-tls-unverified
    requests.get(FEED, verify=False)
    # ok: python-tls-unverified
    requests.get(FEED, verify="ca.pem")


def claims(token, key):
    # ruleid: python-jwt-unverified
    jwt.decode(token, options={"verify_signature": False})
    # ok: python-jwt-unverified
    jwt.decode(token, key, algorithms=["ES256"])


def digest(data):
    # ruleid: python-weak-hash
    hashlib.md5(data)
    # ok: python-weak-hash
    hashlib.md5(data, usedforsecurity=False)


def scratch():
    # ruleid: python-mktemp
    tempfile.mktemp()
    # ok: python-mktemp
    tempfile.mkstemp()


# ruleid: python-flask-debug
app.run(debug=True)
# ok: python-flask-debug
app.run(port=8000)


def by_variable(cur, name, table, ids):
    query = "SELECT * FROM users WHERE name = '" + name + "'"
    # ruleid: python-sql-formatted
    cur.execute(query)
    query = "SELECT * FROM users WHERE 1 = 1"
    query += f" AND name LIKE '%{name}%'"
    # ruleid: python-sql-formatted
    cur.execute(query).fetchall()
    query = ("INSERT INTO users (name) "
             "VALUES ('%(name)s')" % {"name": name})
    # ruleid: python-sql-formatted
    cur.execute(query)
    template = "SELECT * FROM users WHERE name = '{}'"
    # ruleid: python-sql-formatted
    cur.execute(template.format(name))
    number = int(name)
    # ok: python-sql-formatted
    cur.execute(f"SELECT * FROM users WHERE id = {number}")
    marks = ", ".join("?" for _ in ids)
    # ok: python-sql-formatted
    cur.execute(f"SELECT * FROM {table} WHERE id IN ({marks})", ids)


@app.get("/search")
async def search(term: str, page: int):
    # ruleid: python-sql-injection
    await session.execute("SELECT * FROM items WHERE " + term)
    # ok: python-sql-injection
    await session.execute("SELECT * FROM items LIMIT " + str(page))


class Search(tornado.web.RequestHandler):
    def get(self):
        name = self.get_argument("name")
        # ruleid: python-reflected-xss
        self.write("<p>" + name + "</p>")
        # ok: python-reflected-xss
        self.write({"name": name})


def hello():
    name = request.args["name"]
    if name:
        # ruleid: python-reflected-xss
        return f"<p>Hello {name}</p>"
    # ok: python-reflected-xss
    return f"<p>Hello {html.escape(name)}</p>"


def directory(request):
    name = request.POST["name"]
    # ruleid: python-nosql-injection
    db.users.find_one({"name": request.json["name"]})
    # ok: python-nosql-injection
    db.users.find_one({"name": str(request.json["name"])})
    # ruleid: python-ldap-injection
    people.search_s(BASE, SCOPE, f"(uid={name})")
    # ok: python-ldap-injection
    people.search_s(BASE, SCOPE, f"(uid={escape_filter_chars(name)})")
    # ruleid: python-xpath-injection
    tree.xpath(f"//user[@name='{name}']")
    # ok: python-xpath-injection
    tree.xpath("//user[@name=$name]", name=name)


def follow(request):
    url = request.GET.get("url")
    # ruleid: python-ssrf
    requests.get(url)
    # ok: python-ssrf
    requests.get("https://example.com/?q=" + url)
    # ruleid: python-open-redirect
    redirect(url)
    # ok: python-open-redirect
    redirect(f"/items/{url}")
    if url_has_allowed_host_and_scheme(url, hosts):
        # ok: python-open-redirect
        redirect(url)


def register(request):
    # ruleid: python-mass-assignment
    User.objects.create(**request.data)
    # ok: python-mass-assignment
    User.objects.create(name=request.data["name"])


def parse(request):
    # ruleid: python-xml-external-entities
    lxml.etree.XMLParser(resolve_entities=True)
    # ok: python-xml-external-entities
    parser = lxml.etree.XMLParser(resolve_entities=False)
    # ruleid: python-xml-request
    lxml.etree.fromstring(request.body)
    # ok: python-xml-request
    lxml.etree.fromstring(request.body, parser)


def download(url, name):
    # ruleid: python-ssrf-parameter
    requests.get(url)
    # ok: python-ssrf-parameter
    requests.get("https://example.com/?q=" + url)
    # ruleid: python-path-parameter
    open(os.path.join(UPLOADS, name))
    # ok: python-path-parameter
    open(os.path.join(UPLOADS, os.path.basename(name)))


def describe(name):
    # ruleid: python-template-variable
    render_template_string("<p>%s</p>" % name)
    # ok: python-template-variable
    render_template_string("<p>{{ name }}</p>", name=name)
    # ruleid: python-html-variable
    mark_safe(f"<b>{name}</b>")
    # ok: python-html-variable
    mark_safe(f"<b>{escape(name)}</b>")
    # ruleid: python-nosql-where
    db.users.find({"$where": f"this.name == '{name}'"})
    # ok: python-nosql-where
    db.users.find({"$where": "this.paid > this.owed"})


def thaw(cookie):
    # ruleid: python-pickle-parameter
    pickle.loads(base64.b64decode(cookie))
    # ok: python-pickle-parameter
    pickle.load(open("model.bin", "rb"))


# ruleid: python-autoescape-off
jinja2.Environment(autoescape=False)
# ok: python-autoescape-off
jinja2.Environment(autoescape=True)
