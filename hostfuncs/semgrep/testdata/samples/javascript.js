const { exec, execFile } = require("child_process");
const proc = require("child_process");
const crypto = require("crypto");
const fs = require("fs");
const https = require("https");
const path = require("path");

app.get("/user", (req, res) => {
  const { name } = req.query;
  // ruleid: js-sql-injection, js-sql-concatenated
  pool.query(`SELECT * FROM users WHERE name = '${name}'`);
  // ok: js-sql-injection
  pool.query("SELECT * FROM users WHERE name = $1", [name]);
  // ok: js-sql-injection
  pool.query({ text: "SELECT * FROM users WHERE name = $1", values: [name] });
});

app.post("/ping", (req, res) => {
  // ruleid: js-command-injection, js-shell-variable
  exec("ping -c 1 " + req.body.host);
  // ruleid: js-command-injection
  proc.execSync(req.body.command);
  // ok: js-command-injection
  execFile("ping", ["-c", "1", "--", req.body.host]);
  // ok: js-command-injection
  /^\w+$/.exec(req.body.host);
});

function archive(folder) {
  // ruleid: js-shell-variable
  proc.exec(`tar cf out.tar ${folder}`);
  // ok: js-shell-variable
  proc.exec("sync && date");
}

app.get("/sum", (req, res) => {
  // ruleid: js-code-injection, js-eval-variable
  eval(req.query.sum);
  // ok: js-code-injection
  JSON.parse(req.query.sum);
});

function setting(text) {
  // ruleid: js-eval-variable
  eval(text);
  // ok: js-eval-variable
  eval("1 + 1");
}

app.get("/file", (req, res) => {
  // ruleid: js-path-traversal
  fs.readFileSync(path.join("uploads", req.query.name));
  // ok: js-path-traversal
  fs.readFileSync(path.join("uploads", path.basename(req.query.name)));
});

app.get("/hello", (req, res) => {
  // ruleid: js-reflected-xss
  res.send("<p>Hello " + req.query.name + "</p>");
  // ok: js-reflected-xss
  res.send("<p>Hello " + escapeHtml(req.query.name) + "</p>");
});

function showTab(node) {
  const tab = decodeURIComponent(location.hash.slice(1));
  // ruleid: js-dom-xss
  node.innerHTML = tab;
  // ok: js-dom-xss
  node.textContent = tab;
}

app.get("/leave", (req, res) => {
  // ruleid: js-open-redirect
  res.redirect(req.query.next);
  // ok: js-open-redirect
  res.redirect("/items/" + req.query.id);
});

// ruleid: js-tls-unverified
new https.Agent({ rejectUnauthorized: false });
// ok: js-tls-unverified
new https.Agent({ ca: fs.readFileSync("ca.pem") });

// ruleid: js-jwt-none
jwt.verify(token, key, { algorithms: ["HS256", "none"] });
// ok: js-jwt-none
jwt.verify(token, key, { algorithms: ["HS256"] });

// ruleid: js-weak-cipher
crypto.createCipheriv("aes-128-ecb", key, null);
// ok: js-weak-cipher
crypto.createCipheriv("aes-256-gcm", key, nonce);

// ruleid: js-weak-hash
crypto.createHash("md5");
// ok: js-weak-hash
crypto.createHash("sha256");

function byVariable(db, name, table) {
  const query = "SELECT * FROM users WHERE name = '" + name + "'";
  // ruleid: js-sql-concatenated
  db.query(query);
  // ok: js-sql-concatenated
  db.query(`SELECT * FROM ${table} WHERE name = ?`, [name]);
  const command = "du " + name;
  // ruleid: js-shell-variable
  exec(command);
}

const byId = (id) => {
  // ruleid: js-sql-concatenated
  db.all(`SELECT * FROM users WHERE id = ${id}`);
  // ok: js-sql-concatenated
  db.all(`SELECT * FROM users WHERE id = ${Number(id)}`);
  // ruleid: js-nosql-where
  users.find({ $where: `this.id == ${id}` });
  // ok: js-nosql-where
  users.find({ $where: "this.paid > this.owed" });
};

app.post("/people", (req, res) => {
  const name = req.body.name;
  // ruleid: js-nosql-injection
  User.findOne({ name: name });
  // ok: js-nosql-injection
  User.findOne({ name: String(name) });
  // ok: js-nosql-injection
  User.findOne({ where: { name: name } });
  // ruleid: js-ldap-injection
  ldap.search(base, { filter: `(uid=${name})` });
  // ok: js-ldap-injection
  ldap.search(base, { filter: new EqualityFilter({ attribute: "uid", value: name }) });
  // ruleid: js-xpath-injection
  xpath.select(`//user[@name='${name}']`, people);
  // ok: js-xpath-injection
  xpath.select("//user", people);
  // ruleid: js-template-injection, js-template-variable
  ejs.render("<p>" + name + "</p>");
  // ok: js-template-injection, js-template-variable
  ejs.render("<p><%= name %></p>", { name });
  // ruleid: js-mass-assignment
  User.create(req.body);
  // ok: js-mass-assignment
  User.create({ name: name, email: req.body.email });
});

router.get("/preview", async (ctx) => {
  // ruleid: js-ssrf
  await axios.get(ctx.query.url);
  // ok: js-ssrf
  await axios.get(`https://example.com/items/${ctx.query.id}`);
  const page = `<h1>${ctx.query.title}</h1>`;
  // ruleid: js-reflected-xss
  ctx.body = page;
  // ok: js-reflected-xss
  ctx.body = { title: ctx.query.title };
});

app.get("/report", ({ params }, res) => {
  // ruleid: js-path-traversal
  res.sendFile(path.resolve("reports", params.name));
  // ok: js-path-traversal
  res.sendFile(params.name, { root: "reports" });
});

const run = util.promisify(proc.exec);

function download(url, name) {
  // ruleid: js-ssrf-parameter
  fetch(url);
  // ok: js-ssrf-parameter
  fetch("https://example.com/?q=" + url);
  // ruleid: js-path-parameter
  fs.readFileSync(path.join(uploads, name));
  // ok: js-path-parameter
  fs.readFileSync(path.join(uploads, path.basename(name)));
  // ruleid: js-shell-variable
  run(`du ${name}`);
}

function restore(text) {
  // ruleid: js-unsafe-deserialize
  serialize.unserialize(text);
  // ok: js-unsafe-deserialize
  JSON.parse(text);
  // ruleid: js-xml-external-entities
  libxml.parseXml(text, { noent: true });
  // ok: js-xml-external-entities
  libxml.parseXml(text, { noent: false });
}

function showComment(node, comment) {
  // ruleid: js-html-variable
  node.innerHTML = `<p>${comment.text}</p>`;
  // ok: js-html-variable
  node.innerHTML = `<p>${escapeHtml(comment.text)}</p>`;
}

function Comment(props) {
  // ruleid: js-escaping-bypassed
  const unsafe = <p dangerouslySetInnerHTML={{ __html: props.text }} />;
  // ok: js-escaping-bypassed
  const safe = <p dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(props.text) }} />;
}

// ruleid: js-autoescape-off
nunjucks.configure("views", { autoescape: false });
// ok: js-autoescape-off
nunjucks.configure("views", { autoescape: true });
