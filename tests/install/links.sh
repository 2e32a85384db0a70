#!/bin/sh
# Each link in the README and the manual leads to a file and a heading that exist,
# and the README lists every page.
set -eu
. "$(dirname "$0")/common.sh"

# prose PAGE: the page without its blocks of code.
prose() {
	awk '/^ *```/ { code = !code; next } !code' "$1"
}

# anchors PAGE: its headings, as GitHub names them in links.
anchors() {
	prose "$1" | sed -n 's/^#\{1,\} //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

targets() {
	prose "$1" | grep -oE '\]\([^):]+\)' | sed 's/^](//; s/)$//'
}

cd "$source"
for page in README.md docs/*.md; do
	for target in $(targets "$page"); do
		case $target in
		'#'*) file=$page ;;
		*) file=$(dirname "$page")/${target%%#*} ;;
		esac
		[ -e "$file" ] && case $target in
		*'#'*) anchors "$file" | grep -qxFe "${target#*#}" ;;
		esac || echo "$page: $target"
	done
done >"$work/broken"
[ ! -s "$work/broken" ] || fail "links that lead nowhere: $(cat "$work/broken")"

same "the README lists every page" "$(printf '%s\n' docs/*.md)" \
	"$(targets README.md | sed -n 's/^\(docs\/.*\.md\).*/\1/p')"
