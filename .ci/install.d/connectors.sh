# shellcheck shell=bash
# OpenSearch, which Wazuh's indexer is, and medallion, the reference TAXII server. Tests start each on loopback.
opensearch_version=3.5.0
# OpenSearch must not run as root, so for root it goes where the account nobody can read it, and runs as that.
opensearch_prefix=$TOOLS/opensearch unprivileged=
if [ "$(id -u)" = 0 ]; then
	opensearch_prefix=/opt/cordon-ci/opensearch unprivileged="setpriv --reuid nobody --regid nogroup --clear-groups"
fi
opensearch=$opensearch_prefix/libexec/opensearch
if ! compgen -G "$opensearch/lib/opensearch-$opensearch_version*.jar" >/dev/null; then
	rm -rf "$opensearch_prefix"
	if command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$opensearch_prefix" --channel conda-forge \
			"opensearch=$opensearch_version" >/dev/null
	else
		apt_install curl ca-certificates
		mkdir -p "$opensearch"
		archive=$opensearch_version/opensearch-min-$opensearch_version-linux-x64.tar.gz
		curl -fsSL "https://artifacts.opensearch.org/releases/core/opensearch/$archive" |
			tar --extract --gzip --strip-components 1 --directory "$opensearch"
	fi
fi
mkdir -p "$opensearch/plugins" "$opensearch/logs"
# It writes to its settings' folder, so each start gets a copy, in the current folder.
java_home=$opensearch_prefix/lib/jvm
[ -d "$java_home" ] || java_home=$opensearch/jdk
cat >"$TOOLS/bin/opensearch-here" <<EOF
#!/bin/sh
cp -R "$opensearch/config" . && sed -i '/logs\//d' config/jvm.options
[ -z "$unprivileged" ] || chown -R nobody .
export OPENSEARCH_JAVA_HOME="$java_home" OPENSEARCH_PATH_CONF="\$PWD/config" OPENSEARCH_TMPDIR="\$PWD"
exec $unprivileged "$opensearch/bin/opensearch" "\$@"
EOF
chmod +x "$TOOLS/bin/opensearch-here"

if [ ! -x "$TOOLS/medallion/bin/medallion" ]; then
	python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
	python3 -m venv --clear "$TOOLS/medallion"
	"$TOOLS/medallion/bin/pip" install --quiet --disable-pip-version-check medallion==3.0.0
fi
ln -sf "$TOOLS/medallion/bin/medallion" "$TOOLS/bin/medallion"
