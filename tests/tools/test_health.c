#include "tools/command.h"

#define ALL_OK "'ok ok ok ok ok ok'"

static const struct example simulated_packages[] = {
	{ "on '--board mi300x --gpus 8' info --json", 0,
	  .json = "all(.gpus[].health; states == " ALL_OK
		  ") and (.gpus[7].health | "
		  ".pcie.link == {gt_per_s: 32, width: 16} and .xgmi.direct_peers == 7 and "
		  ".temperature.sensors.junction.celsius == 42 and .clocks.shader.max_mhz == 2100 and "
		  ".ras.blocks.umc.deferred == 0 and .ras.blocks.gfx.deferred == null)" },
	{ "on '--board mi300x --gpus 8' doctor --json", 0,
	  .json = "health_problems == '' and levels('pcie') == 'ok'",
	  .says = "and 7 more" },
	{ "on '--gpus 4' info --json", 0,
	  .json = ".gpus[3].health | states == 'ok not-applicable ok ok not-applicable ok' and "
		  ".retired_pages.reserved == null and .pcie.link.width == null and .xgmi.links == 6",
	  .says = "does not count the errors of an APU's memory" },
	{ "on '' doctor --json", 0,
	  .json = "health_problems == 'retired-pages:note'",
	  .says = "HardwareCorrupted" },
	{ "on '--board mi300x-vf' info --json", 0,
	  .json = ".gpus[0].health | states == 'unpublished unpublished ok ok ok not-applicable' and "
		  ".retired_pages.reserved == null and .temperature.sensors.mem.critical_celsius == null" },
	{ "on '--board mi300x-vf --inject pcie-link:gen=3' doctor --json", 0,
	  .json = "health_problems == 'ras:note retired-pages:note pcie:warning'",
	  .says = "Look on the host|runs at 8 GT/s x16|not visible here" },
	/* Partitions share a package, even if its first is out of reach. */
	{ "on '--board mi300x-cpx --gpus 16 --inject pcie-link:gpu=9 --inject deny-cgroup:gpu=8' info --json",
	  0,
	  .json = "[.gpus[].health.pcie.link.width] == [(range(8) | 16), (range(7) | 8)]" },
	{ "on '--board mi300a-tpx --gpus 3 --inject temperature' info", 0,
	  .says = "WARNING the junction temperature is 100 C|health as GPU 0" },
	{ "on '--board mi300x --gpus 2 --inject pcie-link:gpu=1,width=4,replays=7' info",
	  0,
	  .says = "PCIe 32 GT/s x4 (at most 32 GT/s x16); 7 replays WARNING the PCIe link is degraded" },
	{ "on '--board mi300x --inject pcie-slot:gen=4' doctor --json", 0,
	  .json = "health_problems == 'pcie:warning'",
	  .says = "offers only 16 GT/s x16|faster slot" },
	{ "on '--board mi300x --gpus 4 --inject xgmi-down:gpu=1,peer=3' doctor --json",
	  0,
	  .json = "[.health[].xgmi.direct_peers] == [3, 2, 3, 2] and health_problems == 'xgmi:warning xgmi:warning'" },
	{ "on '--gpus 2 --inject xgmi-link:gpu=1' doctor --json", 0,
	  .json = "levels('xgmi') == 'ok warning'", .says = "width is x8" },
	{ "on '--gpus 2 --inject xgmi-link:gpu=0,gbps=25' doctor --json", 0,
	  .json = "levels('xgmi') == 'warning ok'",
	  .says = "25 Gb/s a lane, and that of" },
	{ "on '--board mi300x --inject ras-errors:correctable=5 --inject bad-pages:reserved=2' doctor --json",
	  0, .json = "health_problems == ''",
	  .says = "corrected: 5 in umc|2 retired" },
	{ "on '--board mi300x --inject ras-errors:uncorrectable=2,deferred=1 --inject bad-pages:pending=3,unreservable=4' doctor --json",
	  0,
	  .json = "levels('ras') == 'warning warning' and levels('retired-pages') == 'warning warning'",
	  .says = "uncorrectable errors: 2 in umc|deferred errors: 1 in umc|in use: 3|reserve: 4" },
	{ "on '--inject temperature:junction=99,mem=115' doctor --json", 0,
	  .json = "levels('temperature') == 'warning'",
	  .says = "emergency limit is 115 C|Stop its work" },
	{ "on '--board mi300x --gpus 2 --inject resetting:gpu=0' doctor --json",
	  0,
	  .json = "[.health[] | states] == ['unreadable ok unreadable unreadable unreadable unreadable', " ALL_OK
		  "] "
		  "and .health[0].ras.blocks.umc.uncorrectable == null",
	  .says = "Operation not permitted|is being reset" },
	{ "kfdrt sim --inject xgmi-down -- true", 2,
	  .says = "a third package" },
	{ "kfdrt sim --inject pcie-link:gen=6 -- true", 2,
	  .says = "from 1 to 5" },
};

EXAMPLE_TEST(simulated_package)

static const struct example copied_packages[] = {
	{ "health_after true", 0,
	  .json = "health_problems == '' and (.health[0] | states == " ALL_OK
		  " and "
		  ".clocks.shader == {mhz: 1402, max_mhz: 2100} and .clocks.fabric.mhz == null and .pcie.replays == null)" },
	{ "health_after 'rm -r root$dev/[!v]*'", 0,
	  .json = ".health[0] | states == 'unpublished unpublished unpublished unpublished ok unpublished'",
	  .says = "amdgpu.ras_enable|amdgpu.dpm|KFD lists 3 links; the state is not published" },
	{ "health_after 'rm -r root/sys/bus'", 0,
	  .json = "[.health[0][] | objects | .state] | unique == ['unpublished']",
	  .says = "Let this container see" },
	{ "health_after 'cd root$dev/ras; rm *count; printf \"ue: 1\\nce: 2\\nde: 0\\n\" >aca_umc; cd $TMPDIR'",
	  0,
	  .json = ".health[0].ras.blocks == {umc: {correctable: 2, uncorrectable: 1, deferred: 0}}" },
	/* An empty list says nothing if the driver does not watch the memory.
	 */
	{ "health_after 'rm root$dev/ras/umc*'", 0,
	  .json = ".health[0].retired_pages.reserved == null",
	  .says = "does not count this GPU's memory errors" },
	{ "health_after 'rm root$bad'", 0,
	  .json = "health_problems == 'retired-pages:note'",
	  .says = "bad_page_threshold" },
	{ "health_after 'seq -f \"0x%08g : 0x00001000 : R\" 5000 >root$bad'", 0,
	  .json = ".health[0].retired_pages.reserved == 5000" },
	/* The link inside the package does not count; those above it do. */
	{ "health_after 'rate $dev current 2.5 1'", 0,
	  .json = "health_problems == ''" },
	{ "health_after 'rate $top current 2.5 16'", 0,
	  .json = "health_problems == 'pcie:warning'",
	  .says = "runs at 2.5 GT/s x16|reseat" },
	{ "health_after 'rate $switch current 32.0 8'", 0,
	  .json = "health_problems == 'pcie:warning'",
	  .says = "above the switch 0000:01:00.0" },
	{ "health_after 'rate $switch current 32.0 8; rate $root_port max 32.0 8'",
	  0, .json = "health_problems == ''" },
	{ "health_after 'hide_bridges; poke 112 8'", 0,
	  .json = "health_problems == 'pcie:warning'",
	  .says = "runs at 32 GT/s x8" },
	{ "health_after 'hide_bridges; rm root$dev/gpu_metrics'", 0,
	  .json = "health_problems == 'pcie:note'" },
	{ "health_after 'hide_bridges; metrics 4 288; poke 48 4 160; poke 88 9 0 0 0'",
	  0,
	  .json = ".health[0].pcie | .link == {gt_per_s: 16, width: 4} and .replays == 9" },
	{ "health_after 'metrics 6 1664; poke 64 16 25'", 0,
	  .json = ".health[0].xgmi.gbit_per_s == 25" },
	{ "health_after 'metrics 7 2208; poke 266 1 1 0'", 0,
	  .json = "health_problems == 'xgmi:warning'",
	  .says = "1 of its 3 ports" },
	{ "health_after 'metrics 7 2208; poke 264 0 0 0 0 0 0 0 0'", 0,
	  .says = "8 of its 8 ports" },
	/* The same table on a virtual function, whose device ID is 0x74b5. */
	{ "health_after 'metrics 7 2208; poke 264 0 0 0 0 0 0 0 0; sed -i s/29857/29877/ root$nodes/1/properties'",
	  0,
	  .json = ".health[0].xgmi | .ports_down == null and .problems == []" },
	/* Three fields: an unused one of 64 bits, the width, and two ports. */
	{ "health_after 'metrics 9 46; poke 4 3 0 7169 96 0 0 0 0 0 0 18433 32 0 0 8 31746 32 0 0 1 0; poke 0 46'",
	  0,
	  .json = ".health[0].xgmi | .width == 8 and .ports_up == 1 and .ports_down == 1" },
	{ "health_after 'metrics 77 400'", 0,
	  .json = ".health[0].xgmi.width == null",
	  .says = "does not know revision 1.77" },
	{ "health_after 'put $dev/xgmi_num_links \"00 02 01 02 \"'", 0,
	  .json = "health_problems == 'xgmi:warning'",
	  .says = "one peer has 1 link" },
	{ "health_after 'put $dev/xgmi_num_hops \"00 \"; rm root$dev/xgmi_num_links; metrics 5 360'",
	  0, .json = "health_problems == 'xgmi:note'" },
	{ "health_after 'rm -r root$nodes/1/io_links/[123]'", 0,
	  .json = "health_problems == 'xgmi:warning'", .says = "use_xgmi_p2p" },
	{ "health_after 'gpu 2 136 138; sed -i s/29856/29857/ root$nodes/2/properties; put $nodes/2/io_links/0/properties \"type 2\"'",
	  0, .json = "levels('xgmi') == 'ok warning'",
	  .says = "has 0 peers, and the one at 0000:05:00.0 has 3" },
};

EXAMPLE_TEST(copied_package)

/* What is damaged is reported as unreadable, and gives no value. */
static const struct example damaged_files[] = {
	{ "health_after 'put $dev/ras/umc_err_count \"ue: -1\" \"ce: 0\"; put $bad 0x1; put $hwmon/temp2_input 4e4; "
	  "put $dev/pp_dpm_sclk \"0: fast\"; put $top/current_link_width x; put $dev/xgmi_num_hops \"00 4\"'",
	  0,
	  .json = ".health[0] | ([.[] | objects | .state] | unique == ['unreadable']) and .ras.blocks.umc.correctable == null "
		  "and .temperature.sensors.junction.celsius == null and .clocks.shader.max_mhz == null and .xgmi.peers == null",
	  .says = "ras/umc_err_count: its contents are not as expected|0000:03:00.0/current_link_width" },
	{ "health_after 'find root$top -type f ! -name vendor ! -path \"*/gpu_vram*\" -exec truncate -s 0 {} +'",
	  0,
	  .json = ".health[0] | states == 'unreadable ok unreadable unreadable unreadable unreadable'" },
	{ "health_after 'find root$top -type f ! -name vendor -exec cp $HERE/command.c {} \";\"'",
	  0,
	  .json = "[.health[0][] | objects | .state] | unique == ['unreadable']" },
	/* This is what the driver shows after a fatal error. */
	{ "health_after 'put $hwmon/temp2_input 0; put $dev/pp_dpm_mclk unavailable'",
	  0, .json = "health_problems == 'temperature:warning clocks:warning'",
	  .says = "fatal error" },
	{ "health_after 'put $dev/ras/gfx_err_count \"ue: 3\" \"ce: 0\"; put $dev/ras/umc_err_count \"ue: 0\"'",
	  0,
	  .json = ".health[0].ras | .state == 'warning' and (.problems | length) == 2" },
	{ "health_after 'truncate -s 200 root$dev/gpu_metrics'", 0,
	  .json = "health_problems == 'pcie:warning xgmi:warning' and .health[0].xgmi.width == null" },
	{ "health_after 'metrics 7 100'", 0,
	  .json = ".health[0].xgmi.state == 'unreadable'" },
	{ "health_after 'metrics 9 100'", 0,
	  .json = ".health[0].xgmi.state == 'unreadable'" },
	{ "health_after 'put $hwmon/temp2_label \"$(printf \"a\\042\\033\")\"'",
	  0,
	  .json = ".health[0].temperature.sensors | keys[0] | explode == [97, 34, 27]" },
};

EXAMPLE_TEST(damaged_file)

void add_health_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "health");

	ADD_EXAMPLES(tcase, simulated_package);
	ADD_EXAMPLES(tcase, copied_package);
	ADD_EXAMPLES(tcase, damaged_file);
}
