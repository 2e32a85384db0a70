# Turn kfdrt.h into section 3 of the manual, so that the two cannot disagree:
#
#     awk -v folder=DIR -v footer=TEXT -v program=EXAMPLE.c \
#         -f api.awk kfdrt.h kfdrt.3.in
#
# Each /* ---- Part ---- */ of the header becomes a page, named after its first
# function, and each other function becomes a link to that page. The header's
# opening comment and the definitions before the first part go into the
# template, which becomes kfdrt.3.
#
# A comment describes the declaration below it, or the whole part if an empty
# line follows it. Within a comment, an empty line separates paragraphs, a line
# in capitals is a heading, and an indented word starts an item of a list.
#
# Nothing is left undescribed: the script fails if a declaration has no comment
# of its own, or if a function's comment does not say how the function fails.

function complain(message) {
	printf "%s:%d: %s\n", FILENAME, FNR, message >"/dev/stderr"
	failed = 1
}

function literal(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/\^/, "\\(ha", text)
	gsub(/`/, "\\(ga", text)
	return (text ~ /^[.']/ ? "\\&" : "") text
}

# Sets @parameter in italics, and function() and KFDRT_CONSTANT in bold.
function prose(text) {
	text = literal(text)
	gsub(/@[a-z_0-9]+/, "\\fI&\\fP", text)
	gsub(/\\fI@/, "\\fI", text)
	gsub(/[a-z_]+\(\)|KFDRT_[A-Z_]+/, "\\fB\\%&\\fP", text)
	return text
}

function code_line(line) {
	gsub(/\t/, "        ", line)
	return literal(line) "\n"
}

function example(code) {
	return ".EX\n" code ".EE\n"
}

# Converts a comment. @separator is the request that goes between paragraphs.
function paragraphs(text, separator,    lines, count, i, out, fresh, term) {
	count = split(text, lines, "\n")
	for (i = 1; i <= count; i++) {
		if (lines[i] == "") {
			fresh = out != "" && out !~ /\.SH [A-Z ]+\n$/
			continue
		}
		if (lines[i] ~ /^[A-Z][A-Z ]+$/) {
			out = out ".SH " lines[i] "\n"
			continue
		}
		if (match(lines[i], /^  [^ ]+ /)) {
			term = substr(lines[i], 3, RLENGTH - 3)
			lines[i] = substr(lines[i], RLENGTH + 1)
			out = out ".TP 12\n.B " literal(term) "\n"
		} else if (fresh) {
			out = out separator "\n"
		}
		sub(/^ +/, "", lines[i])
		lines[i] = prose(lines[i])
		sub(/^Return:/, "\\fBReturn:\\fP", lines[i])
		out = out lines[i] "\n"
		fresh = 0
	}
	return out
}

# Reads the comment that starts on this line, without its delimiters.
function read_comment(    text, last) {
	do {
		last = sub(/[ \t]*\*\/$/, "")
		sub(/^\t*(\/\*\*?| \*) ?/, "")
		text = text $0 "\n"
	} while (!last && (getline) > 0)
	return text
}

# Returns the pending comment, which from now on belongs to @name.
function take_comment(name,    text) {
	if (comment == "")
		complain(name " has no comment of its own")
	text = comment
	comment = ""
	return text
}

function item(tag, name) {
	return ".TP\n" tag "\n" paragraphs(take_comment(name), ".IP")
}

function add_definition(    name, value) {
	if (!in_definitions && part)
		body[part] = body[part] ".SS Definitions\n"
	in_definitions = 1
	name = $0
	if ($1 == "#define") {
		name = $2
		value = substr($0, length($1 " " $2) + 1)
		if (sub(/^ \(/, " ", value))
			sub(/\)$/, "", value)
		value = " =" value
	}
	body[part] = body[part] item("\\fB" literal(name) "\\fP" literal(value),
				     name)
}

# Returns the names that a line of a struct or an enum declares.
function member_names(line) {
	if (match(line, /\(\*[a-z_]+\)/))
		return substr(line, RSTART + 2, RLENGTH - 3)
	gsub(/\[[0-9]+\]| = [0-9]+|[,;]$/, "", line)
	match(line, /[A-Za-z_0-9]+(,.*)?$/)
	line = substr(line, RSTART)
	gsub(/\*/, "", line)
	return line
}

# Reads a struct or an enum. One comment covers a whole nested struct.
function add_type(    name, font, text, code, members, nested) {
	name = $1 " " $2
	font = $1 == "enum" ? "\\fB" : "\\fI"
	text = paragraphs(take_comment(name), ".PP")
	code = code_line($0)
	while ((getline) > 0 && $0 != "};") {
		if (/^\t+\/\*/) {
			comment = read_comment()
			continue
		}
		code = code code_line($0)
		nested = /struct [{]$/ || (nested && !/[}]/)
		if (!nested && !/[{]$|[}];$/)
			members = members item(font member_names($0) "\\fP",
					       member_names($0) " in " name)
	}
	if (name ~ /^struct/)
		text = text ".PP\n" example(code code_line($0))
	body[part] = body[part] ".SS \"" name "\"\n" text members
	in_definitions = 0
}

# Whether a function's comment says how it fails, or that it cannot.
function covers_failure(text, returns_void) {
	gsub(/\n/, " ", text)
	if (text ~ /cannot fail/)
		return 1
	return returns_void ? text ~ /reports no error/ : \
		text ~ /Return: .*(error|-E[A-Z0-9]+|NULL)/
}

function add_function(    name, returns_void, text, code) {
	match($0, /kfdrt_[a-z_0-9]+\(/)
	name = substr($0, RSTART, RLENGTH - 1)
	returns_void = /^void [a-z]/
	text = take_comment(name "()")
	if (text != "" && !covers_failure(text, returns_void))
		complain(name "() does not say how it fails")
	code = code_line($0)
	while (!/;$/ && (getline) > 0)
		code = code code_line($0)

	names[part] = names[part] (names[part] ? " " : "") name
	synopsis[part] = synopsis[part] code
	body[part] = body[part] ".SS \"" name "()\"\n" example(code) ".PP\n" \
		paragraphs(text, ".PP")
	in_definitions = 0
}

# Adjusted lines would have wide gaps, because the library's names are long.
function write_title(name, page) {
	printf ".TH %s 3 %s\n.nh\n.ad l\n", toupper(name), footer >page
}

function write_page(part,    list, count, i, page, link, all, topic) {
	count = split(names[part], list, " ")
	all = names[part]
	gsub(/ /, ",\n", all)
	topic = title[part]
	if (topic ~ /^.[a-z]/)
		topic = tolower(substr(topic, 1, 1)) substr(topic, 2)
	page = folder "/" list[1] ".3"
	write_title(list[1], page)
	printf ".SH NAME\n%s\n\\- kfdrt: %s\n", all, topic >page
	printf ".SH SYNOPSIS\n%s.PP\n", example("#include <kfdrt.h>\n") >page
	printf "%s.SH DESCRIPTION\n%s", example(synopsis[part]), body[part] >page
	print ".SH ERRORS\nA function that fails returns a negative errno" >page
	print "value, and\n.BR kfdrt_last_error ()\ndescribes the cause." >page
	print ".BR kfdrt (3)\nlists the argument, system, GPU, submission," >page
	print "late and wait errors. It also has the terms and the rules" >page
	print "that all functions share." >page
	print ".SH SEE ALSO\n.BR kfdrt (1),\n.BR kfdrt (3)" >page
	close(page)

	contents = contents ".TP\n" title[part] "\n"
	for (i = 1; i <= count; i++) {
		contents = contents ".BR " list[i] " (3)" (i < count ? "," : "") "\n"
		link = folder "/" list[i] ".3"
		if (i > 1)
			print ".so man3/" list[1] ".3" >link
		close(link)
	}
}

BEGIN { part = 0 }

# The first file is the header.
FNR == NR {
	if (/^\/\* ---- .* ---- \*\/$/) {
		title[++part] = substr($0, 9, length($0) - 16)
		in_definitions = 0
	} else if (/^\/\*/) {
		comment = read_comment()
	} else if (/^#ifndef KFDRT_H$/) {
		# The page's NAME section stands for the first paragraph.
		conventions = paragraphs(substr(comment, index(comment, "\n\n")),
					 ".PP")
		comment = ""
	} else if (/^$/ && comment != "") {
		body[part] = body[part] paragraphs(take_comment(), ".PP")
	} else if (/^(struct|enum) [a-z_0-9]+ [{]$/) {
		add_type()
	} else if (/^(#define [^ ]+ |typedef |struct [a-z_0-9]+;)/) {
		add_definition()
	} else if (/^[a-z].*kfdrt_[a-z_0-9]+\(/) {
		add_function()
	}
	next
}

# The second is the template.
FNR == 1 {
	if (failed)
		exit 1
	for (i = 1; i <= part; i++)
		write_page(i)
	overview = folder "/kfdrt.3"
	write_title("kfdrt", overview)
}
$0 == "@CONVENTIONS@" { printf "%s", conventions >overview; next }
$0 == "@DEFINITIONS@" { printf "%s", body[0] >overview; next }
$0 == "@FUNCTIONS@" { printf "%s", contents >overview; next }
$0 == "@EXAMPLE@" {
	while ((getline line <program) > 0)
		listing = listing code_line(line)
	printf "%s", example(listing) >overview
	next
}
{ print >overview }
