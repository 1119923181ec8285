// Package vault keeps agents' secrets encrypted in one SQLite file.
//
// It trusts its caller to say which agent is calling, and trusts nothing in the
// file: every row is authenticated before it is used or erased. The password
// and the keys never leave this package, and no error holds a value or a name.
package vault

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // The driver.
)

// The errors that callers tell apart.
var (
	ErrNoPassword    = errors.New("the vault has no master password: the operator must set ZTMCP_MASTER_PASSWORD or keep it in the keyring (`cordon vault init`, or `cordon vault keyring` if the vault exists)")
	ErrWrongPassword = errors.New("wrong master password for the vault; nothing was read or written. If it was rotated, the operator must restart with the new one")
	ErrExists        = errors.New("the vault already exists")
	ErrNotFound      = errors.New("no secret under this key: it was never stored, or it expired or was deleted")
	ErrExpired       = errors.New("this secret has expired, and has been erased")
	ErrDamaged       = errors.New("the vault has been edited or damaged")
)

const (
	formatVersion = 1
	applicationID = 0x43524456 // "CRDV"

	schema = `
CREATE TABLE header (salt BLOB NOT NULL, cost INTEGER NOT NULL, proof BLOB NOT NULL) STRICT;
CREATE TABLE secrets (
	id TEXT PRIMARY KEY, slot BLOB NOT NULL, version INTEGER NOT NULL, current INTEGER NOT NULL,
	expires INTEGER NOT NULL, label BLOB NOT NULL, value BLOB NOT NULL) STRICT;
CREATE INDEX by_slot ON secrets (slot, version);
CREATE INDEX by_expiry ON secrets (expires) WHERE expires > 0;`

	// A write-ahead log would keep erased rows, and rows under an old password,
	// long after the commit, so this uses the rollback journal. A confined
	// server has no temporary folder.
	options = "mode=rw&_txlock=immediate&_pragma=busy_timeout(15000)&_pragma=synchronous(EXTRA)" +
		"&_pragma=secure_delete(ON)&_pragma=temp_store(MEMORY)&_pragma=trusted_schema(OFF)"
)

// Change is a change of state that the vault is about to make.
type Change struct {
	// Name is "vault.store", "vault.expire" and so on.
	Name string
	// Agent owns the secret, and Secret is its row id. A change to the whole
	// vault has neither.
	Agent, Secret string
}

// Config says where a vault is and how to unlock it.
type Config struct {
	Path string
	// Password is the master password. If it is empty, Keyring is asked.
	Password string
	// LegacyPassword, if set, is tried when Password is wrong. No vault is made under it.
	LegacyPassword string
	// Keyring returns the password that the OS keeps, or "" if it has none.
	Keyring func() (string, error)
	// Announce records a change before it is made. An error stops the change.
	Announce func(Change) error
	// RetrievalsPerMinute is each agent's allowance through an Access.
	RetrievalsPerMinute int
}

// Vault is safe for concurrent use, and several processes may share its file.
type Vault struct {
	config Config
	cost   int
	now    func() time.Time
	// allowances holds a *rate.Limiter for each agent.
	allowances sync.Map

	mu   sync.Mutex
	db   *sql.DB
	keys *keys
	// rejected remembers a password that failed for a salt, so that a model
	// that retries does not pay for scrypt each time.
	rejected [2]string
}

// New touches nothing: the file is opened, and the key derived, on first use.
func New(config Config) *Vault { return &Vault{config: config, cost: defaultCost, now: time.Now} }

// Close closes the file and forgets the keys.
func (v *Vault) Close() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	db := v.db
	if v.db, v.keys = nil, nil; db == nil {
		return nil
	}
	return db.Close()
}

// Create makes an empty vault, or returns ErrExists.
func (v *Vault) Create(ctx context.Context) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	password, err := v.password()
	if err != nil {
		return err
	}
	return v.create(ctx, password)
}

// Unlock checks the password against the vault.
func (v *Vault) Unlock(ctx context.Context) error {
	return v.transact(ctx, reading, func(*session) error { return nil })
}

// session is a transaction, with the keys that the file has during it.
type session struct {
	*Vault
	ctx  context.Context
	tx   *sql.Tx
	keys *keys
}

const reading, writing = true, false

var errRotated = errors.New("the vault's password changed meanwhile; try again")

// transact runs work in one transaction. It compares the salt inside that
// transaction, so nothing is ever written under a key that has been rotated out.
func (v *Vault) transact(ctx context.Context, readOnly bool, work func(*session) error) (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for range 3 {
		if v.keys == nil {
			// Deriving is slow, so it happens while no lock is held on the file.
			if err := v.unlock(ctx); err != nil {
				return err
			}
		}
		err = v.inTx(ctx, readOnly, func(tx *sql.Tx) error {
			stored, err := v.readHeader(ctx, tx)
			if err != nil {
				return err
			}
			if !bytes.Equal(stored.salt, v.keys.salt) {
				return errRotated
			}
			return work(&session{v, ctx, tx, v.keys})
		})
		if !errors.Is(err, errRotated) {
			break
		}
		v.keys = nil
	}
	return err
}

func (v *Vault) inTx(ctx context.Context, readOnly bool, work func(*sql.Tx) error) error {
	if v.db == nil {
		if err := v.openFile(); err != nil {
			return fileError(err)
		}
	}
	tx, err := v.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return fileError(err)
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if err := work(tx); err != nil {
		return err
	}
	return fileError(tx.Commit())
}

func fileError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use the vault's file: %w", err)
}

func (v *Vault) openFile() error {
	path, err := filepath.Abs(v.config.Path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// SQLite would make the file readable by all. An existing one must not be
	// opened here: closing it would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: options}
	if !strings.HasPrefix(address.Path, "/") {
		address.Path = "/" + address.Path
	}
	v.db, err = sql.Open("sqlite", address.String())
	return err
}

func (v *Vault) password() (string, error) {
	if v.config.Password != "" {
		return v.config.Password, nil
	}
	if v.config.Keyring == nil {
		return "", ErrNoPassword
	}
	password, err := v.config.Keyring()
	if err != nil {
		return "", fmt.Errorf("%w (the OS keyring did not answer: %w)", ErrNoPassword, err)
	}
	if password == "" {
		return "", ErrNoPassword
	}
	return password, nil
}

func (v *Vault) unlock(ctx context.Context) error {
	password, err := v.password()
	if err != nil {
		return err
	}
	var stored header
	read := func(tx *sql.Tx) (err error) { stored, err = v.readHeader(ctx, tx); return err }
	if err = v.inTx(ctx, reading, read); errors.Is(err, errEmpty) {
		// Another process may win the race to create it.
		if err := v.create(ctx, password); !errors.Is(err, ErrExists) {
			return err
		}
		err = v.inTx(ctx, reading, read)
	}
	if err != nil {
		return err
	}
	attempt := [2]string{string(stored.salt), password}
	if attempt == v.rejected {
		return ErrWrongPassword
	}
	v.keys, err = stored.keysFor(password)
	if errors.Is(err, ErrWrongPassword) && v.config.LegacyPassword != "" {
		v.keys, err = stored.keysFor(v.config.LegacyPassword)
	}
	if errors.Is(err, ErrWrongPassword) {
		v.rejected = attempt
	}
	return err
}

func (v *Vault) create(ctx context.Context, password string) error {
	fresh, err := newKeys(password, v.cost)
	if err != nil {
		return err
	}
	err = v.inTx(ctx, writing, func(tx *sql.Tx) error {
		if _, err := v.readHeader(ctx, tx); err == nil {
			return ErrExists
		} else if !errors.Is(err, errEmpty) {
			return err
		}
		if err := v.config.Announce(Change{Name: "vault.create"}); err != nil {
			return err
		}
		stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, formatVersion)
		if _, err := tx.ExecContext(ctx, stamp+schema); err != nil {
			return fileError(err)
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO header VALUES (?, ?, ?)`, fresh.salt, fresh.cost, fresh.proof)
		return fileError(err)
	})
	if err == nil {
		v.keys = fresh
	}
	return err
}

var errEmpty = errors.New("the vault's file is empty")

func (v *Vault) readHeader(ctx context.Context, tx *sql.Tx) (stored header, err error) {
	if v.keys == nil {
		if err := checkFormat(ctx, tx); err != nil {
			return stored, err
		}
	}
	err = tx.QueryRowContext(ctx, `SELECT salt, cost, proof FROM header`).Scan(&stored.salt, &stored.cost, &stored.proof)
	if errors.Is(err, sql.ErrNoRows) || err == nil && (stored.cost < v.cost || stored.cost > maxCost) {
		return stored, fmt.Errorf("%w: its header is not valid", ErrDamaged)
	}
	return stored, fileError(err)
}

func checkFormat(ctx context.Context, tx *sql.Tx) error {
	var id, version, tables int
	err := tx.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &tables)
	switch {
	case err != nil:
		return fileError(err)
	case tables == 0:
		return errEmpty
	case id != applicationID:
		return errors.New("the vault's file is another program's database; it was left as it is")
	case version != formatVersion:
		return fmt.Errorf("the vault has format %d, and this Cordon reads format %d", version, formatVersion)
	}
	return nil
}
