# shellcheck shell=bash
# libyara and YARA-X, which `make conformance` and `make bench` compare scan_yara with.
yara_version=4.5.4
if ! compgen -G "$TOOLS/yara/lib/python*/site-packages/yara_python-$yara_version.dist-info" >/dev/null; then
	python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
	python3 -m venv --clear "$TOOLS/yara"
	"$TOOLS/yara/bin/pip" install --quiet --disable-pip-version-check "yara-python==$yara_version" yara-x==1.25.0
fi
printf '#!/bin/sh\nexec "%s" "$@"\n' "$TOOLS/yara/bin/python" >"$TOOLS/bin/python-yara"
chmod +x "$TOOLS/bin/python-yara"
