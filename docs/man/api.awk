# Turn kfdrt.h into section 3 of the manual, so that the two cannot disagree:
#
#     awk -v folder=DIR -v footer=TEXT -v program=EXAMPLE.c \
#         -f api.awk kfdrt.h kfdrt.3.in
#
# Each /* ---- Part ---- */ of the header becomes a page, named after its first
# function, and each other function a link to it. The header's opening comment
# and constants go into the template, which becomes kfdrt.3.

function literal(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return (text ~ /^[.']/ ? "\\&" : "") text
}

# Sets @parameter in italics and function() in bold.
function prose(text) {
	text = literal(text)
	gsub(/@[a-z_]+/, "\\fI&\\fP", text)
	gsub(/\\fI@/, "\\fI", text)
	gsub(/kfdrt_[a-z_]+\(\)/, "\\fB&\\fP", text)
	return text
}

function example(code) {
	return ".EX\n" code ".EE\n"
}

# An empty line parts paragraphs, and an indented one is a row of a table.
function paragraphs(comment,    lines, count, i, out, fresh, term) {
	count = split(comment, lines, "\n")
	for (i = 1; i <= count; i++) {
		sub(/ *\*\/$/, "", lines[i])
		sub(/^(\/\*\*?| \*) ?/, "", lines[i])
		if (lines[i] == "") {
			fresh = out != ""
			continue
		}
		if (match(lines[i], /^  [^ ]+ +/)) {
			term = substr(lines[i], 3, RLENGTH - 2)
			lines[i] = substr(lines[i], RLENGTH + 1)
			sub(/ +$/, "", term)
			out = out ".TP 13\n.B " literal(term) "\n"
		} else if (fresh) {
			out = out ".PP\n"
		}
		out = out prose(lines[i]) "\n"
		fresh = 0
	}
	return out
}

function as_code(lines, first, last,    i, out, line) {
	for (i = first; i <= last; i++) {
		line = lines[i]
		gsub(/\t/, "        ", line)
		out = out literal(line) "\n"
	}
	return out
}

function add_functions(lines, first, last, text,    i, name, heading) {
	for (i = first; i <= last; i++) {
		if (lines[i] !~ /^[a-z]/ || !match(lines[i], /kfdrt_[a-z_0-9]+\(/))
			continue
		name = substr(lines[i], RSTART, RLENGTH - 1)
		names[part] = names[part] (names[part] ? " " : "") name
		heading = heading (heading ? ", " : "") name "()"
	}
	synopsis[part] = synopsis[part] as_code(lines, first, last)
	if (text)
		body[part] = body[part] ".SS \"" heading "\"\n" text
}

# A block is what stands between two empty lines: a comment, then declarations.
function end_block(    first, comment, i, word) {
	for (first = 1; first <= size && block[first] ~ /^(\/\*| \*)/; first++)
		comment = comment block[first] "\n"
	if (first > size) {
		if (size && part == 0 && !conventions)
			conventions = paragraphs(substr(comment,
							index(comment, " *\n")))
	} else if (block[first] ~ /^(struct|enum) [a-z_]+ [{]/) {
		split(block[first], word, " ")
		body[part] = body[part] ".SS \"" word[1] " " word[2] "\"\n" \
			(comment ? paragraphs(comment) ".PP\n" : "") \
			example(as_code(block, first, size))
	} else if (block[first] ~ /^(#define|typedef)/) {
		if (part && definitions_end != part ":" length(body[part]))
			body[part] = body[part] ".SS Definitions\n"
		else if (body[part])
			body[part] = body[part] ".PP\n"
		body[part] = body[part] example(as_code(block, 1, size))
		definitions_end = part ":" length(body[part])
	} else if (part && block[first] ~ /^[a-z]/) {
		add_functions(block, first, size, paragraphs(comment))
	}
	size = 0
}

function write_page(part,    list, count, i, page, link, all) {
	count = split(names[part], list, " ")
	all = names[part]
	gsub(/ /, ",\n", all)
	page = folder "/" list[1] ".3"
	printf ".TH %s 3 %s\n", toupper(list[1]), footer >page
	printf ".SH NAME\n%s\n\\- kfdrt: %s\n", all,
		tolower(substr(title[part], 1, 1)) substr(title[part], 2) >page
	printf ".SH SYNOPSIS\n%s.PP\n", example("#include <kfdrt.h>\n") >page
	printf "%s.SH DESCRIPTION\n%s", example(synopsis[part]), body[part] >page
	print ".SH RETURN VALUE\nUnless it says otherwise, a function returns 0" >page
	print "or a negative errno, whose cause\n.BR kfdrt_last_error ()" >page
	print "gives in words.\n.SH SEE ALSO\n.BR kfdrt (1),\n.BR kfdrt (3)" >page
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

FNR == NR && /^\/\* ---- .* ---- \*\/$/ {
	end_block()
	title[++part] = substr($0, 9, length($0) - 16)
	next
}
FNR == NR && (/^$/ || /^#(ifndef|define) KFDRT_H$/) { end_block(); next }
FNR == NR {
	while (/\\$/ && (getline more) > 0) {
		sub(/[ \t]*\\$/, "")
		sub(/^[ \t]*/, " ", more)
		$0 = $0 more
	}
	block[++size] = $0
	next
}

FNR == 1 {
	for (i = 1; i <= part; i++)
		write_page(i)
	overview = folder "/kfdrt.3"
	print ".TH KFDRT 3 " footer >overview
}
$0 == "@CONVENTIONS@" { printf "%s", conventions >overview; next }
$0 == "@DEFINITIONS@" { printf "%s", body[0] >overview; next }
$0 == "@FUNCTIONS@" { printf "%s", contents >overview; next }
$0 == "@EXAMPLE@" {
	for (size = 0; (getline block[size + 1] <program) > 0;)
		size++
	printf "%s", example(as_code(block, 1, size)) >overview
	next
}
{ print >overview }
