package files

import "strings"

// The names in this file are folded: lower case, without invisible characters.

var credentialNames = set(`
	.ssh, .gnupg, .aws, .azure, .kube, .oci, .password-store, .snowflake, .snowsql, .secrets,
	.envrc, .flaskenv, .renviron, .dev.vars, local.settings.json, secrets.toml,
	.netrc, _netrc, .npmrc, .pypirc, .git-credentials, .dockercfg, .sentryclirc, .databrickscfg,
	.pgpass, pgpass.conf, .pg_service.conf, .my.cnf, .mylogin.cnf, .htpasswd, .smbcredentials, .msmtprc,
	.vault-token, .vault_pass, .vault_password, .s3cfg, .boto, .terraformrc, credentials.tfrc.json, kubeconfig,
	credentials.json, credentials.csv, rootkey.csv, token.json, token.pickle, kaggle.json,
	application_default_credentials.json, service-account.json, service_account.json, serviceaccountkey.json,
	.credentials.json, .claude.json, oauth_creds.json, .aider.conf.yml, mcp_config.json, cline_mcp_settings.json,
	.history, .histfile, .zhistory, fish_history, consolehost_history.txt,
	login data, login data-journal, login data for account, logins.json, key3.db, key4.db, cookies.sqlite,
	ntds.dit, wallet.dat, winscp.ini`)

var credentialExtensions = set(`
	.pem, .key, .p8, .p12, .pfx, .jks, .keystore, .ppk, .kdbx, .keytab, .keychain, .keychain-db, .ovpn,
	.tfstate, .tfvars, .publishsettings`)

// A shape is the names that start and end alike.
type shape struct{ start, end string }

var credentialShapes = []shape{
	{start: ".env."}, {start: ".env-"}, {start: ".env_"}, {start: ".dev.vars."},
	{start: "id_rsa"}, {start: "id_dsa"}, {start: "id_ecdsa"}, {start: "id_ed25519"},
	{start: "ssh_host_", end: "_key"},
	{start: ".", end: "_history"},
	{start: "client_secret", end: ".json"},
	{start: "credentials-", end: ".json"}, {start: "credentials_", end: ".json"}, {start: "credentials.", end: ".json"},
	{end: ".tfvars.json"}, {end: "accesskeys.csv"}, {end: "_credentials.csv"},
}

// loginFolders are the folders of programs that keep little but their logins there.
var loginFolders = []string{"gcloud", "gh", "github cli", "glab-cli", "hub", "rclone",
	"doctl", "op", "sops", "github-copilot"}

var credentialsByFolder = map[string][]string{
	".config": loginFolders,
	"roaming": loginFolders,
	"local":   {"github-copilot"},
	"share":   {"keyrings"},

	".docker":        {"config.json"},
	"containers":     {"auth.json"},
	".cargo":         {"credentials", "credentials.toml"},
	".gem":           {"credentials"},
	".bundle":        {"config"},
	".m2":            {"settings.xml", "settings-security.xml"},
	".gradle":        {"gradle.properties"},
	".composer":      {"auth.json"},
	"composer":       {"auth.json"},
	".dbt":           {"profiles.yml"},
	".fly":           {"config.yml"},
	"netlify":        {"config.json"},
	"com.vercel.cli": {"auth.json"},
	".wrangler":      {"config"},
	"filezilla":      {"sitemanager.xml", "recentservers.xml"},

	"huggingface":      {"token", "stored_tokens"},
	".huggingface":     {"token"},
	".codex":           {"auth.json"},
	"opencode":         {"auth.json"},
	"cursor":           {"auth.json"},
	".continue":        {"config.json", "config.yaml"},
	".codeium":         {"config.json"},
	"goose":            {"secrets.yaml"},
	"io.datasette.llm": {"keys.json"},

	"etc":       {"shadow", "gshadow"},
	"config":    {"sam"},
	"microsoft": {"credentials", "protect", "vault", "usersecrets"},
	"library":   {"keychains"},
	"network":   {"cookies"},
	"default":   {"cookies"},
}

var (
	publicNames   = set(`authorized_keys, authorized_keys2, known_hosts, known_hosts2`)
	templateWords = set(`example, sample, template, dist, tpl, pub`)

	backupWords = set(`bak, bkp, backup, old, new, orig, original, save, tmp, copy, lock, rpmsave, dpkg-old`)
	// Notepad adds .txt to whatever it saves.
	archiveExtensions = set(`.gz, .bz2, .xz, .zst, .zip, .7z, .tar, .tgz, .txt`)
	vimExtensions     = set(`.swp, .swo, .swn, .un~`)
)

// set reads names with commas between them.
func set(list string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.SplitSeq(list, ",") {
		names[strings.TrimSpace(name)] = true
	}
	return names
}
