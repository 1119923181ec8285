// Package lmstudio reads and edits LM Studio's mcp.json. The file belongs to the
// user and holds other servers' tokens, so no message quotes it, and whatever
// this package does not understand is kept as it is.
package lmstudio

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"cordon/hostfuncs/files"
	"cordon/hostfuncs/statefile"
	"cordon/runtime/policy"
)

const serversKey = "mcpServers"

// ConfigFile is where LM Studio keeps its list of servers. It need not exist.
func ConfigFile() string { return filepath.Join(policy.LMStudioHomes()[0], "mcp.json") }

// Config is an mcp.json.
type Config struct {
	// Path is the file as LM Studio names it, and target is where links lead from there.
	Path, target string
	// original is nil if there was no file.
	original     []byte
	top, servers object
	changed      bool
}

// newConfig returns one that lists no servers.
func newConfig(path string) *Config {
	c := &Config{Path: path, target: path, top: object{new(hujson.Object)}}
	c.servers, _ = asObject(c.top.member(serversKey)) // member has just made it one
	return c
}

// Read reads an mcp.json. A missing or blank file lists no servers.
func Read(path string) (*Config, error) {
	c := newConfig(path)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	var err error
	if c.target, err = files.RealPath(path); err == nil {
		c.original, err = statefile.Read(filepath.Split(c.target))
	}
	if err == nil {
		err = c.parse()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Config) parse() error {
	text, err := io.ReadAll(statefile.Text(bytes.NewReader(c.original)))
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return errors.New("it is not UTF-8; save it as UTF-8")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	err = json.Unmarshal(text, new(json.RawMessage)) // hujson allows comments, and its errors quote the text
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON, which allows no comments, no comma before } or ], and only doubled backslashes in a path",
			1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")))
	}
	parsed, err := hujson.Parse(text)
	if err != nil {
		return errors.New("it is not valid JSON")
	}
	if c.top, err = asObject(&parsed); err != nil {
		return fmt.Errorf("it %w", err)
	}
	if c.servers, err = asObject(c.top.member(serversKey)); err != nil {
		return fmt.Errorf("%s %w", serversKey, err)
	}
	return nil
}

// Names lists the servers.
func (c *Config) Names() (names []string) {
	for i, m := range c.servers.Members {
		if c.servers.get(nameOf(m)) == &c.servers.Members[i].Value {
			names = append(names, nameOf(m))
		}
	}
	return names
}

// Entry returns a server's entry, which is empty if there is none. After an
// error it still holds the parts that could be read.
func (c *Config) Entry(name string) (e Entry, err error) {
	if v := c.servers.get(name); v != nil && json.Unmarshal(v.Pack(), &e) != nil {
		err = fmt.Errorf("the entry %q should be an object with a string in command, strings in args and env, and a whole number in timeout", name)
	}
	return e, err
}

// Put sets a server's command, arguments, variables and timeout, and keeps its other keys.
func (c *Config) Put(name string, e Entry) error {
	fields, err := asObject(c.servers.member(name))
	if err != nil {
		return fmt.Errorf("the entry %q %w", name, err)
	}
	before := fields.compact()
	fields.member("command").Value = encode(e.Command)
	fields.member("args").Value = encode(e.Args)
	if len(e.Env) > 0 {
		env, err := asObject(fields.member("env"))
		if err != nil { // Entry has refused anything but an object or null
			env = object{new(hujson.Object)}
			fields.member("env").Value = env.Object
		}
		for _, variable := range slices.Sorted(maps.Keys(e.Env)) {
			env.member(variable).Value = encode(e.Env[variable])
		}
	}
	fields.member("timeout").Value = encode(e.Timeout)
	c.changed = c.changed || !bytes.Equal(before, fields.compact())
	return nil
}

// Changed reports whether there is anything to save.
func (c *Config) Changed() bool { return c.changed }

func (c *Config) String() string { return string(c.top.indented()) }

// Link returns the address that makes LM Studio offer to add a server.
func (c *Config) Link(name string) string {
	entry := base64.StdEncoding.EncodeToString(c.servers.get(name).Pack())
	return "lmstudio://add_mcp?name=" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20") + "&config=" + url.QueryEscape(entry)
}

// Save replaces the file in one step, having made a private copy of the old one.
// The copy's name starts with mcp.json, which puts it out of every tool's reach.
func (c *Config) Save() (backup string, err error) {
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o700); err != nil {
		return "", err
	}
	folder, name := filepath.Split(c.target)
	if now, _ := statefile.Read(folder, name); !bytes.Equal(now, c.original) { // a missing file reads as nil
		return "", fmt.Errorf("%s changed just now, so it was left alone; try again", c.Path)
	}
	if len(c.original) > 0 {
		backup = c.Path + ".backup-" + time.Now().UTC().Format("20060102-150405.000000")
		if err := statefile.Write(filepath.Dir(backup), filepath.Base(backup), c.original); err != nil {
			return "", fmt.Errorf("cannot make a backup, so %s was left alone: %w", c.Path, err)
		}
	}
	old, statErr := os.Stat(c.target)
	if err := statefile.Write(folder, name, c.top.indented()); err != nil || statErr != nil {
		return backup, err
	}
	return backup, os.Chmod(c.target, old.Mode().Perm())
}
