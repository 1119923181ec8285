# shellcheck shell=bash
# The same source must give the same modules in another folder. The copy is built without CI's own
# -trimpath, so that this fails if the module build stops asking for it.
elsewhere=$(mktemp -d)
git ls-files -z --cached --others --exclude-standard | tar --null --files-from - --create | tar --extract --directory "$elsewhere"
go build -o "$elsewhere/generate" ./scripts/build/builtins
(cd "$elsewhere" && GOFLAGS=${GOFLAGS//-trimpath/} ./generate modules runtime/registry/builtin)
module_digests() { (cd "$1/runtime/registry/builtin" && grep -Ho '"digest":"[0-9a-f]*"' -- *.json); }
module_digests . >"$elsewhere/here"
module_digests "$elsewhere" | diff "$elsewhere/here" -
echo "$(wc -l <"$elsewhere/here") modules have the same digests in two folders"
rm -rf "$elsewhere"
