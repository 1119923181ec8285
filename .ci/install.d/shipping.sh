# shellcheck shell=bash
# A real OCI registry, which each test starts on loopback for itself, and cosign.

# The package is only unpacked, because installing it would start a registry on every interface.
if [ ! -x "$TOOLS/bin/docker-registry" ]; then
	registry_sudo=()
	[ "$(id -u)" = 0 ] || registry_sudo=(sudo)
	"${registry_sudo[@]}" apt-get update -qq
	rm -rf "$TOOLS/registry"
	mkdir "$TOOLS/registry"
	(cd "$TOOLS/registry" && apt-get download -qq docker-registry && dpkg-deb --extract docker-registry_*.deb .)
	ln -sf "$TOOLS/registry/usr/bin/docker-registry" "$TOOLS/bin/docker-registry"
fi

cosign_version=3.0.4
if [ ! -x "$TOOLS/cosign-$cosign_version/bin/cosign" ] && command -v micromamba >/dev/null; then
	micromamba create --quiet --yes --prefix "$TOOLS/cosign-$cosign_version" --channel conda-forge \
		"cosign=$cosign_version" >/dev/null
elif [ ! -x "$TOOLS/cosign-$cosign_version/bin/cosign" ]; then
	GOBIN=$TOOLS/cosign-$cosign_version/bin go install "github.com/sigstore/cosign/v3/cmd/cosign@v$cosign_version"
fi
ln -sf "$TOOLS/cosign-$cosign_version/bin/cosign" "$TOOLS/bin/cosign"
