#!/bin/sh
# The manual covers the header, the commands and their options, and is sound.
set -eu
. "$(dirname "$0")/common.sh"

command -v mandoc >/dev/null || skip "mandoc is not installed"
cd "$TOP_BUILDDIR/docs"

# page FILE: as a reader sees it, with links followed.
page() {
	mandoc -T ascii -O width=1000 "$1" | sed "s/.$(printf '\b')//g"
}

# covers WHAT WORDS FILE
covers() {
	same "$1" "$2" "$(printf '%s\n' "$2" | while read -r word; do
		! grep -qFwe "$word" "$3" || echo "$word"
	done)"
}

grep -L '^\.so ' man1/* man3/* | xargs mandoc -T lint -W warning ||
	fail "mandoc has complaints"

same "each function has a page that declares it" "$(public_functions)" \
	"$(for file in man3/kfdrt_*.3; do
		name=$(basename "$file" .3)
		! page "$file" | grep -q "[ *]$name([a-z]" || echo "$name"
	done)"
page man3/kfdrt.3 >"$work/overview"
covers "kfdrt(3) lists the functions" "$(public_functions)" "$work/overview"
for file in man3/*; do
	page "$file"
done >"$work/api"
covers "section 3 has every type and constant" \
	"$(grep -oE '(kfdrt|KFDRT)_[A-Za-z0-9_]+' "$source/src/api/kfdrt.h" |
		grep -vx KFDRT_H)" "$work/api"

commands=$(subcommands "$KFDRT_COMMAND")
same "each command has a page" "$commands" \
	"$(printf '%s\n' man1/kfdrt-*.1 | sed 's/.*kfdrt-\(.*\)\.1/\1/')"
for name in $commands; do
	page "man1/kfdrt-$name.1" |
		awk -v name="$name" '/^ ? ? ?[^ ]/ { on = $2 == name } on' \
			>"$work/section"
	covers "kfdrt(1) has the options of $name" \
		"$("$KFDRT_COMMAND" "$name" --help | grep -oE -e '--[a-z-]+')" \
		"$work/section"
done
page man1/kfdrt.1 >"$work/command"
covers "kfdrt(1) has the library's variables" \
	"$("$KFDRT_COMMAND" info --options | grep -oE '^KFDRT_[A-Z_]+')" \
	"$work/command"
