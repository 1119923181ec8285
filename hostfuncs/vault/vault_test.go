package vault

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var never time.Time

// cheap opens a vault whose key is quick to derive.
func cheap(path, password string) *Vault {
	v := New(Config{Path: path, Password: password, Announce: func(Change) error { return nil }})
	v.cost = 4
	return v
}

func at(t testing.TB, path, password string) *Vault {
	v := cheap(path, password)
	t.Cleanup(func() { v.Close() })
	return v
}

func fresh(t testing.TB) *Vault {
	return at(t, filepath.Join(t.TempDir(), "a b#%41é", "vault.db"), "first")
}

func store(t testing.TB, v *Vault, agent, key, value string, expires time.Time) Entry {
	entry, err := v.Store(t.Context(), agent, key, []byte(value), expires)
	require.NoError(t, err)
	return entry
}

func retrieve(t testing.TB, v *Vault, agent, key string) string {
	_, value, err := v.Retrieve(t.Context(), agent, key)
	require.NoError(t, err)
	return string(value)
}

func refusal(t testing.TB, v *Vault, agent, key string) error {
	_, value, err := v.Retrieve(t.Context(), agent, key)
	assert.Empty(t, value)
	return err
}

// raw opens the file as someone without the password would.
func raw(t *testing.T, v *Vault) *sql.DB {
	other := at(t, v.config.Path, "")
	require.NoError(t, other.openFile())
	return other.db
}

func content(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestValuesComeBackExactly(t *testing.T) {
	v := fresh(t)
	values := []string{"", " a\r\n", "\x00", "\x80", "a\x80\x00\x00", "e\u0301\u202e", string(make([]byte, MaxValueBytes))}
	random := rand.NewChaCha8([32]byte{1})
	for size := padding - 2; size < padding+2; size++ {
		value := make([]byte, size)
		_, err := random.Read(value)
		require.NoError(t, err)
		values = append(values, string(value))
	}
	for _, value := range values {
		store(t, v, "a", "k", value, never)
		assert.Equal(t, value, retrieve(t, v, "a", "k"))
	}
}

func TestBadSecretsAreRefused(t *testing.T) {
	v := fresh(t)
	for _, key := range []string{"", "\xff", string(make([]byte, MaxKeyBytes+1))} {
		_, err := v.Store(t.Context(), "a", key, nil, never)
		assert.ErrorIs(t, err, ErrBadKey)
	}
	_, err := v.Store(t.Context(), "a", "k", make([]byte, MaxValueBytes+1), never)
	assert.ErrorIs(t, err, ErrTooLarge)
	_, err = v.Store(t.Context(), "a", "k", nil, time.Unix(0, 0))
	assert.ErrorIs(t, err, ErrBadExpiry)
	assert.NoFileExists(t, v.config.Path)
}

func TestALegacyPasswordOpensAVaultAndMakesNone(t *testing.T) {
	withLegacy := func(path, legacy string) *Vault {
		v := at(t, path, "written")
		v.config.LegacyPassword = legacy
		return v
	}
	old := fresh(t)
	store(t, old, "a", "k", "kept", never)
	server := withLegacy(old.config.Path, "first")
	assert.Equal(t, "kept", retrieve(t, server, "a", "k"))
	assert.ErrorIs(t, withLegacy(old.config.Path, "neither").Unlock(t.Context()), ErrWrongPassword)
	_, err := old.Rotate(t.Context(), "written")
	require.NoError(t, err)
	assert.Equal(t, "kept", retrieve(t, server, "a", "k"), "a running server follows the upgrade")

	path := filepath.Join(t.TempDir(), "vault.db")
	require.NoError(t, withLegacy(path, "first").Unlock(t.Context()))
	assert.ErrorIs(t, at(t, path, "first").Unlock(t.Context()), ErrWrongPassword)
	assert.NoError(t, at(t, path, "written").Unlock(t.Context()))
}

func TestAgentsHaveTheirOwnSecrets(t *testing.T) {
	v := fresh(t)
	store(t, v, "a", "bc", "one", never)
	assert.ErrorIs(t, refusal(t, v, "b", "bc"), ErrNotFound)
	assert.ErrorIs(t, refusal(t, v, "ab", "c"), ErrNotFound)
	store(t, v, "b", "bc", "two", never)
	assert.Equal(t, "one", retrieve(t, v, "a", "bc"))
	assert.Equal(t, "two", retrieve(t, v, "b", "bc"))
}

func TestRealKeyIsCostly(t *testing.T) {
	v := fresh(t)
	v.cost = New(Config{}).cost
	require.NoError(t, v.Create(t.Context()))
	var cost int
	require.NoError(t, raw(t, v).QueryRow(`SELECT cost FROM header`).Scan(&cost))
	assert.GreaterOrEqual(t, cost, 17)
	if info, err := os.Stat(v.config.Path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
}

func TestWrongPasswordIsNamedAndWritesNothing(t *testing.T) {
	v := fresh(t)
	store(t, v, "a", "k", "v", never)
	before := content(t, v.config.Path)
	wrong := at(t, v.config.Path, "other")
	for range 2 {
		_, err := wrong.Store(t.Context(), "a", "k", nil, never)
		assert.ErrorIs(t, err, ErrWrongPassword)
	}
	assert.ErrorIs(t, wrong.Create(t.Context()), ErrExists)
	assert.ErrorIs(t, refusal(t, at(t, v.config.Path, ""), "a", "k"), ErrNoPassword)
	assert.Equal(t, before, content(t, v.config.Path))
}

func TestPasswordAccentsMayBeComposedEitherWay(t *testing.T) {
	path := fresh(t).config.Path
	store(t, at(t, path, "caf\u00e9"), "a", "k", "v", never)
	assert.Equal(t, "v", retrieve(t, at(t, path, "cafe\u0301"), "a", "k"))
}

func TestEditedRowsFailLoudly(t *testing.T) {
	const theirs = `(SELECT %s FROM secrets WHERE rowid = 1)`
	for name, statement := range map[string]string{
		"value swapped":     `UPDATE secrets SET value = ` + fmt.Sprintf(theirs, "value") + ` WHERE rowid = 3`,
		"row moved":         `UPDATE secrets SET slot = (SELECT slot FROM secrets WHERE rowid = 3) WHERE rowid = 1; DELETE FROM secrets WHERE rowid > 1`,
		"columns swapped":   `UPDATE secrets SET value = label WHERE rowid = 3`,
		"value cut":         `UPDATE secrets SET value = substr(value, 1, 5) WHERE rowid = 3`,
		"expiry lifted":     `UPDATE secrets SET expires = 0 WHERE rowid = 3`,
		"expiry brought on": `UPDATE secrets SET expires = 1 WHERE rowid = 3`,
		"id changed":        `UPDATE secrets SET id = 'x' WHERE rowid = 3`,
		"old one promoted":  `UPDATE secrets SET version = 9 WHERE rowid = 2`,
		"old one revived":   `DELETE FROM secrets WHERE rowid = 3; UPDATE secrets SET current = 1`,
	} {
		t.Run(name, func(t *testing.T) {
			v := fresh(t)
			store(t, v, "b", "k", "theirs", never)
			store(t, v, "a", "k", "old", never)
			store(t, v, "a", "k", "new", time.Now().Add(time.Hour))
			_, err := raw(t, v).Exec(statement)
			require.NoError(t, err)
			before := content(t, v.config.Path)

			assert.ErrorIs(t, refusal(t, v, "a", "k"), ErrDamaged)
			_, err = v.Rotate(t.Context(), "second")
			assert.ErrorIs(t, err, ErrDamaged)
			entries, err := v.List(t.Context())
			require.NoError(t, err)
			assert.True(t, entries[0].Damaged)
			assert.Equal(t, before, content(t, v.config.Path))

			require.NoError(t, v.Delete(t.Context(), entries[:1]))
			_, err = v.Rotate(t.Context(), "second")
			assert.NoError(t, err)
		})
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for want, statement := range map[string]string{
		"has format 2":        `PRAGMA user_version = 2`,
		"another program's":   `PRAGMA application_id = 0`,
		"header is not valid": `UPDATE header SET cost = 40`,
	} {
		v := fresh(t)
		require.NoError(t, v.Create(t.Context()))
		_, err := raw(t, v).Exec(statement)
		require.NoError(t, err)
		assert.ErrorContains(t, refusal(t, at(t, v.config.Path, "first"), "a", "k"), want)
	}
	path, text := filepath.Join(t.TempDir(), "vault.db"), bytes.Repeat([]byte("notes\n"), 200)
	require.NoError(t, os.WriteFile(path, text, 0o600))
	assert.ErrorContains(t, refusal(t, at(t, path, "first"), "a", "k"), "not a database")
	assert.Equal(t, text, content(t, path))
}

func TestExpiredSecretIsErasedAndTheEarlierValueKept(t *testing.T) {
	v := fresh(t)
	store(t, v, "a", "k", "precious", never)
	slip := store(t, v, "a", "k", "slip", time.Now().Add(time.Hour))
	var sealed []byte
	require.NoError(t, raw(t, v).QueryRow(`SELECT value FROM secrets WHERE id = ?`, slip.ID).Scan(&sealed))
	require.True(t, bytes.Contains(content(t, v.config.Path), sealed))

	v.now = func() time.Time { return slip.Expires }
	assert.ErrorIs(t, refusal(t, v, "a", "k"), ErrExpired)
	assert.False(t, bytes.Contains(content(t, v.config.Path), sealed), "the ciphertext is still in the file")
	assert.ErrorIs(t, refusal(t, v, "a", "k"), ErrNotFound)
	_, value, err := v.Version(t.Context(), "a", "k", 1)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(value))
}

func TestRunningServerNeverWritesUnderTheOldKey(t *testing.T) {
	server := fresh(t)
	store(t, server, "a", "k", "old", never)
	store(t, server, "a", "k", "new", never)
	oldSalt := server.keys.salt

	operator := at(t, server.config.Path, "first")
	count, err := operator.Rotate(t.Context(), "second")
	require.NoError(t, err)
	assert.Equal(t, 2, count)
	assert.False(t, bytes.Contains(content(t, server.config.Path), oldSalt))

	_, err = server.Store(t.Context(), "a", "late", nil, never)
	assert.ErrorIs(t, err, ErrWrongPassword)

	// A server that takes its password from the keyring goes on by itself.
	server.config.Password, server.config.Keyring = "", func() (string, error) { return "second", nil }
	assert.Equal(t, "new", retrieve(t, server, "a", "k"))
	_, value, err := server.Version(t.Context(), "a", "k", 1)
	require.NoError(t, err)
	assert.Equal(t, "old", string(value))
}

func TestNothingChangesUnannounced(t *testing.T) {
	v := fresh(t)
	entry := store(t, v, "a", "k", "v", time.Now().Add(time.Hour))
	before := content(t, v.config.Path)
	noLog := errors.New("no log")
	v.config.Announce = func(Change) error { return noLog }
	_, err := v.Store(t.Context(), "a", "k", nil, never)
	assert.ErrorIs(t, err, noLog)
	_, err = v.Rotate(t.Context(), "second")
	assert.ErrorIs(t, err, noLog)
	assert.ErrorIs(t, v.Delete(t.Context(), []Entry{entry}), noLog)
	v.now = func() time.Time { return entry.Expires }
	assert.ErrorIs(t, refusal(t, v, "a", "k"), noLog)
	assert.Equal(t, before, content(t, v.config.Path))
}

func TestFileAndJournalRevealNothing(t *testing.T) {
	v := fresh(t)
	store(t, v, "canary-agent", "canary-name", "canary-value", never)
	require.NoError(t, v.transact(t.Context(), writing, func(s *session) error {
		require.NoError(t, s.exec(`DELETE FROM secrets`))
		journal := content(t, v.config.Path+"-journal")
		assert.Greater(t, len(journal), 4096)
		assert.NotContains(t, string(journal)+string(content(t, v.config.Path)), "canary")
		return nil
	}))
}

func TestVaultsRaceToCreateAndShareOneFile(t *testing.T) {
	v := fresh(t)
	var writers sync.WaitGroup
	for w := range 4 {
		own := at(t, v.config.Path, "first")
		writers.Go(func() {
			for i := range 10 {
				_, err := own.Store(t.Context(), "a", "shared", fmt.Append(nil, w, i), never)
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	entries, err := v.List(t.Context())
	require.NoError(t, err)
	require.Len(t, entries, 40)
	for i, entry := range entries {
		assert.EqualValues(t, 40-i, entry.Version)
		assert.Equal(t, i == 0, entry.Current)
	}
}
