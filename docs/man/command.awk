# Fill the template of kfdrt.1 with what the command says of itself, so that the
# two cannot disagree:
#
#     awk -v kfdrt=COMMAND -v folder=DIR -v footer=TEXT -f command.awk kfdrt.1.in
#
# Each subcommand also gets a link, kfdrt-NAME.1.

function put(text) {
	print text >page
}

function literal(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return (text ~ /^[.']/ ? "\\&" : "") text
}

# Help consists of paragraphs, and of rows with several spaces between columns.
function put_help(name,    help, line, fresh, in_row) {
	help = kfdrt " " name " --help"
	put(".SS \"kfdrt " name "\"")
	while ((help | getline line) > 0) {
		if (line == "") {
			fresh = 1
			continue
		}
		if (sub(/^usage: /, "", line)) {
			put("\\fB" literal(line) "\\fP")
			fresh = 1
			continue
		}
		in_row = sub(/^  +/, "", line)
		if (in_row && match(line, /  +/)) {
			put(".TP\n\\fB" literal(substr(line, 1, RSTART - 1)) "\\fP")
			line = substr(line, RSTART + RLENGTH)
		} else if (in_row && line ~ /^--/) {
			put(".TP")
		} else if (fresh || line ~ /^Exit status/) {
			put(".PP")
		}
		put(literal(line))
		fresh = 0
	}
	close(help)
}

function put_commands(    help, line, word, link) {
	help = kfdrt " --help"
	while ((help | getline line) > 0) {
		if (line !~ /^  [a-z]/)
			continue
		split(line, word, " ")
		put_help(word[1])
		link = folder "/kfdrt-" word[1] ".1"
		print ".so man1/kfdrt.1" >link
		close(link)
		commands++
	}
}

# With an empty environment, each value in the table is the default.
function put_options(    table, line, column, word) {
	table = "env -i " kfdrt " info --options"
	while ((table | getline line) > 0) {
		if (!column)
			column = index(line, "meaning")
		if (line !~ /^KFDRT_/)
			continue
		split(substr(line, 1, column - 1), word, " ")
		put(".TP\n\\fB" word[1] "\\fP" (word[2] == "" ? "" : " (" word[2] ")"))
		put(literal(substr(line, column)))
		options++
	}
}

BEGIN {
	page = folder "/kfdrt.1"
	put(".TH KFDRT 1 " footer)
}
$0 == "@COMMANDS@" { put_commands(); next }
$0 == "@OPTIONS@" { put_options(); next }
{ put($0) }
END { exit !commands || !options }
