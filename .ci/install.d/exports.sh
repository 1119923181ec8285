# shellcheck shell=bash
# The programs that read a case's exports: OASIS's validator, Timesketch's importer and GitHub's Markdown renderer.
stix_validator=3.3.2 timesketch_importer=20261014 cmarkgfm=2025.10.22
if [ ! -e "$TOOLS/exports/$stix_validator-$timesketch_importer-$cmarkgfm" ]; then
	python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
	python3 -m venv --clear "$TOOLS/exports"
	"$TOOLS/exports/bin/pip" install --quiet --disable-pip-version-check "stix2-validator==$stix_validator" \
		"timesketch-import-client==$timesketch_importer" "cmarkgfm==$cmarkgfm"
	touch "$TOOLS/exports/$stix_validator-$timesketch_importer-$cmarkgfm"
fi
