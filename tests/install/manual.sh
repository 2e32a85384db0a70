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

# api.awk makes a section only for a function whose own comment says how it
# fails, and the cases after this one show that it insists.
same "each function has a description of its own" "$(public_functions)" \
	"$(sed -n 's/^   \(kfdrt_[a-z0-9_]*\)()$/\1/p' "$work/api")"

# refused SED_SCRIPT COMPLAINT: the pages cannot be made from a header that
# SED_SCRIPT has spoiled.
refused() {
	sed -e "$1" "$source/src/api/kfdrt.h" >"$work/kfdrt.h"
	if awk -v folder="$work" -v program=/dev/null \
		-f "$source/docs/man/api.awk" "$work/kfdrt.h" \
		"$source/docs/man/kfdrt.3.in" 2>"$work/complaints"; then
		fail "the manual was made although $2"
	fi
	same "refused: $2" "$2" "$(sed 's/^.*:[0-9]*: //' "$work/complaints")"
}

# after PATTERN LINE...: a sed script that adds lines after a declaration.
after() {
	printf '/%s/a' "$1"
	shift
	printf '\\\n%s' "$@"
}

last='^void kfdrt_trim('
refused "$(after "$last" 'int kfdrt_new(void);')" \
	"kfdrt_new() has no comment of its own"
refused "$(after "$last" '/** Do it. */' 'int kfdrt_new(void);')" \
	"kfdrt_new() does not say how it fails"
refused "$(after "$last" '/** Do it. Return: 0. */' 'int kfdrt_new(void);')" \
	"kfdrt_new() does not say how it fails"
refused "$(after "$last" '/** Do it. */' 'void kfdrt_new(void);')" \
	"kfdrt_new() does not say how it fails"
refused "$(after "$last" '#define KFDRT_NEW 1')" \
	"KFDRT_NEW has no comment of its own"
refused "$(after 'uint64_t ioctls;' 'uint64_t more;')" \
	"more in struct kfdrt_counters has no comment of its own"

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
