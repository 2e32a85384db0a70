# What the examples' filters share.

def rung($name): .rungs[] | select(.name == $name);
def rungs($status):
	[.rungs[] | select(.status == $status) | .name] | join(" ");

# The doctor's findings that are not ok. Each must say what to do.
def problems:
	[.findings[] | select(.level != "ok") |
	 if .advice then .check + ":" + .level else error("no advice") end] |
	join(" ");
def levels($check):
	[.findings[] | select(.check == $check) | .level] | join(" ");
