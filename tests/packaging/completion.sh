#!/bin/sh
# Type at an interactive bash and zsh, press Tab, and see what the line becomes.
# $SHARE is the folder that holds the completions: the source tree's by default.
set -eu
. "$(dirname "$0")/../install/common.sh"

share=${SHARE:-$here/../../packaging/share}
kfdrt=${KFDRT_COMMAND:?must name the kfdrt command}
library=/usr/share/bash-completion/bash_completion
[ -e $library ] || skip "bash-completion is not installed"
command -v zsh >/dev/null || skip "zsh is not installed"

mkdir "$work/bin" "$work/home" "$work/home/only-folder"
ln -s "$kfdrt" "$work/bin/kfdrt"
ln -s /bin/true "$work/bin/only-program"
touch "$work/home/one dump" "$work/home/only-file"
cd "$work/home"

# Before each | is what is typed, and after it what the last word must become.
cat >"$work/cases" <<'END'
self|selftest
--v|--version
selftest --so|--soak
vm --no-|--no-hive
vm --hive --kernel-o|--kernel-options
sim --board mi300x-s|mi300x-smallbar
sim --board=mi300x-s|--board=mi300x-smallbar
sim --inject lost-f|lost-fence
sim --inject no-s|no-svm
vm --board mi300a-t|mi300a-tpx
vm --kernel 6|6.12
selftest --only open,disp|open,dispatch
report --skip scr|scratch
bench --only lag|laghos
bench --engine c|cpu
bench --method=batch,p|--method=batch,prepared
bench --direction pageable-b|pageable-both
bench --runs on|on
bench --output only-fi|only-file
doctor --root on|only-folder
doctor --root=on|--root=only-folder
doctor only-fi|only-file
decode one|one dump
run -- only-p|only-program
sim --xnack only-p|only-program
sim --board=mi300x --inject reset:nth=1 -- only-p|only-program
sim --gpus 2 -- kfdrt selftest --sm|--small
sim -- kfdrt run -- only-p|only-program
nonsense --h|--h
END

cat >"$work/common" <<END
last() { for word; do :; done; printf '%s\n' "\${word%/}" >>"$work/words"; }
END
cat "$work/common" - >"$work/bashrc" <<END
. $library
END
cat "$work/common" - >"$work/.zshrc" <<END
bindkey -e
fpath=("$share"/zsh/*(/) \$fpath)
autoload -U compinit && compinit -u -D
END

# After the Tab, Ctrl-A goes to the start of the line, which becomes a call of
# last().
keys() {
	while IFS='|' read -r typed _; do
		printf 'kfdrt %s\t\001last \n' "$typed"
	done <"$work/cases"
	echo exit
}

for shell in "bash --rcfile $work/bashrc" "zsh --no-globalrcs"; do
	: >"$work/words"
	keys | PATH=$work/bin:$PATH HOME=$work ZDOTDIR=$work TERM=vt100 \
		XDG_DATA_DIRS=$share INPUTRC=/dev/null SHELL=/bin/sh \
		timeout 300 script -qc "$shell -i" /dev/null >"$work/screen"
	same "${shell%% *} completes $(wc -l <"$work/cases") lines" \
		"$(cat "$work/cases")" \
		"$(cut -d '|' -f 1 "$work/cases" | paste -d '|' - "$work/words")"
done

for subcommand in $(subcommands "$kfdrt"); do
	same "each option of $subcommand is offered" \
		"$("$kfdrt" "$subcommand" --help | grep -oE '^  --[a-z-]+' | tr -d ' ')" \
		"$("$share/kfdrt/complete" "$kfdrt" "$subcommand" - | grep -e '^--.')"
done
