package samples

import (
	"crypto/aes"
	"crypto/des"
	"crypto/md5"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"database/sql"
	"fmt"
	"html"
	"html/template"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

func findUser(db *sql.DB, r *http.Request) {
	name := r.URL.Query().Get("name")
	// ruleid: go-sql-injection, go-sql-concatenated
	db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", name))
	// ok: go-sql-injection
	db.QueryContext(r.Context(), "SELECT * FROM users WHERE name = ?", name)
}

func ping(r *http.Request) {
	host := r.FormValue("host")
	// ruleid: go-command-injection, go-shell-variable
	exec.Command("sh", "-c", "ping -c 1 "+host)
	// ok: go-command-injection
	exec.Command("ping", "-c", "1", "--", host)
}

func archive(folder string) {
	// ruleid: go-shell-variable
	exec.Command("/bin/bash", "-c", "tar cf out.tar "+folder)
	// ok: go-shell-variable
	exec.Command("sh", "-c", "sync && date")
}

func download(r *http.Request) {
	// ruleid: go-path-traversal
	os.ReadFile(filepath.Join("uploads", r.PathValue("name")))
	// ok: go-path-traversal
	os.OpenInRoot("uploads", r.PathValue("name"))
}

func greet(r *http.Request) (unsafe, safe template.HTML) {
	// ruleid: go-template-xss
	unsafe = template.HTML("<b>" + r.FormValue("name") + "</b>")
	// ok: go-template-xss
	safe = template.HTML("<b>" + html.EscapeString(r.FormValue("name")) + "</b>")
	return unsafe, safe
}

func connect(host ssh.PublicKey) {
	// ruleid: go-tls-unverified
	_ = &tls.Config{InsecureSkipVerify: true}
	// ok: go-tls-unverified
	_ = &tls.Config{MinVersion: tls.VersionTLS13}
	// ruleid: go-ssh-any-host
	_ = ssh.ClientConfig{HostKeyCallback: ssh.InsecureIgnoreHostKey()}
	// ok: go-ssh-any-host
	_ = ssh.ClientConfig{HostKeyCallback: ssh.FixedHostKey(host)}
}

func protect(key, data []byte) {
	// ruleid: go-weak-cipher
	des.NewCipher(key)
	// ok: go-weak-cipher
	aes.NewCipher(key)
	// ruleid: go-short-rsa-key
	rsa.GenerateKey(rand.Reader, 1024)
	// ok: go-short-rsa-key
	rsa.GenerateKey(rand.Reader, 3072)
	// ruleid: go-weak-hash
	md5.Sum(data)
	// ok: go-weak-hash
	sha256.Sum256(data)
}

func (s *store) byName(name, table string, id int) {
	query := "SELECT * FROM users WHERE name = '" + name + "'"
	// ruleid: go-sql-concatenated
	s.db.Query(query)
	// ruleid: go-sql-concatenated
	s.db.Where(fmt.Sprintf("name LIKE '%%%s%%'", name))
	// ok: go-sql-concatenated
	s.db.Query("SELECT * FROM "+table+" WHERE name = ?", name)
	// ok: go-sql-concatenated
	s.db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = %d", id))
}

func search(c *gin.Context) {
	var body filter
	c.ShouldBindJSON(&body)
	// ruleid: go-sql-injection
	db.Order(body.Sort)
	// ok: go-sql-injection
	db.Where(&user{Name: body.Name})
	// ruleid: go-mass-assignment
	db.Save(&body)
	// ok: go-mass-assignment
	db.Save(&user{Name: body.Name})
	// ruleid: go-nosql-injection
	users.Find(c, bson.M{"$where": body.Name})
	// ok: go-nosql-injection
	users.Find(c, bson.M{"name": body.Name})
	// ruleid: go-ldap-injection
	ldap.NewSearchRequest(base, 2, 0, 0, 0, false, "(uid="+body.Name+")", nil, nil)
	// ok: go-ldap-injection
	ldap.NewSearchRequest(base, 2, 0, 0, 0, false, "(uid="+ldap.EscapeFilter(body.Name)+")", nil, nil)
	// ruleid: go-template-injection
	template.New("page").Parse(c.Query("title"))
	// ok: go-template-injection
	template.New("page").Parse("{{.Title}}")
}

func follow(w http.ResponseWriter, r *http.Request) {
	target := r.FormValue("url")
	// ruleid: go-ssrf
	http.Get(target)
	// ok: go-ssrf
	http.Get(fmt.Sprintf("https://example.com/items/%s", target))
	// ruleid: go-open-redirect
	http.Redirect(w, r, target, http.StatusFound)
	// ok: go-open-redirect
	http.Redirect(w, r, "/items/"+target, http.StatusFound)
	// ruleid: go-reflected-xss
	fmt.Fprintf(w, "<p>%s</p>", target)
	// ok: go-reflected-xss
	fmt.Fprintf(w, "<p>%s</p>", html.EscapeString(target))
}

func fetch(url, name string) {
	// ruleid: go-ssrf-parameter
	http.Get(url)
	// ok: go-ssrf-parameter
	http.Get("https://example.com/?q=" + url)
	// ruleid: go-path-parameter
	os.Open(filepath.Join(uploads, name))
	// ok: go-path-parameter
	os.Open(filepath.Join(uploads, filepath.Base(name)))
}

func show(c comment) {
	// ruleid: go-html-variable
	_ = template.HTML(c.Text)
	// ok: go-html-variable
	_ = template.HTML(policy.Sanitize(c.Text))
	// ruleid: go-xml-external-entities
	parser.New(parser.XMLParseNoEnt)
	// ok: go-xml-external-entities
	parser.New(parser.XMLParseNoNet)
}
