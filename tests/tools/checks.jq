# What the examples' filters share.

def rung($name): .rungs[] | select(.name == $name);
def rungs($status):
	[.rungs[] | select(.status == $status) | .name] | join(" ");

# The doctor's findings that are not ok. Each must say what to do.
def not_ok(chosen):
	[.findings[] | select(.level != "ok" and chosen) |
	 if .advice then .check + ":" + .level else error("no advice") end] |
	join(" ");
def is_health:
	.check | IN("ras", "retired-pages", "temperature", "clocks", "pcie", "xgmi");
def problems: not_ok(is_health | not);
def health_problems: not_ok(is_health);

# The states of a package's topics, in order.
def states: [.[] | objects | .state] | join(" ");
def levels($check):
	[.findings[] | select(.check == $check) | .level] | join(" ");
