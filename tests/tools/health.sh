# Turns the GPU of machine.sh into a healthy MI300X behind a PCIe switch, in a
# hive of four. The files are written from the kernel's formats, apart from the
# simulator's, for the tests to damage.

root_port=/sys/devices/pci0000:00/0000:00:01.1
switch=$root_port/0000:01:00.0
port=$switch/0000:02:00.0
top=$port/0000:03:00.0
dev=$top/0000:04:00.0/0000:05:00.0
hwmon=$dev/hwmon/hwmon7
bad=$dev/ras/gpu_vram_bad_pages

# rate FOLDER current|max SPEED WIDTH
rate() {
	put "$1/$2_link_speed" "$3 GT/s PCIe"
	put "$1/$2_link_width" "$4"
}

# poke OFFSET NUMBER...: stores 16-bit numbers in gpu_metrics.
poke() {
	offset=$1
	shift
	for number; do
		printf '%b' "$(printf '\\0%o\\0%o' $((number % 256)) $((number / 256)))"
	done | dd of="root$dev/gpu_metrics" bs=1 seek="$offset" conv=notrunc status=none
}

# metrics MINOR SIZE: starts a table of revision 1.MINOR that reports nothing.
metrics() {
	head -c "$2" /dev/zero | tr '\0' '\377' >"root$dev/gpu_metrics"
	poke 0 "$2" $(($1 * 256 + 1))
}

# A virtual machine shows the GPU without the bridges above it.
hide_bridges() {
	mv "root$dev" root/sys/devices/pci0000:00
	dev=/sys/devices/pci0000:00/0000:05:00.0
	ln -sfn "../../..${dev#/sys}" root/sys/bus/pci/devices/0000:05:00.0
}

sed -i s/29856/29857/ "root$nodes/1/properties"
echo 'location_id 1280' >>"root$nodes/1/properties"
put "$nodes/1/io_links/0/properties" 'type 2' 'weight 20'
for link in 1 2 3; do
	put "$nodes/1/io_links/$link/properties" 'type 11' 'weight 15'
done

for function in "$root_port" "$switch" "$port" "$top" "${dev%/*}" "$dev"; do
	case $function in
	"$top") put "$function/vendor" 0x1022 ;;
	"$top"/*) put "$function/vendor" 0x1002 ;;
	*) put "$function/vendor" 0x1000 ;;
	esac
	rate "$function" current 32.0 16
	rate "$function" max 32.0 16
done
ln -s "../../..${dev#/sys}" root/sys/bus/pci/devices/0000:05:00.0

put "$dev/ras/features" 'feature mask: 0x1ff'
put "$dev/ras/umc_err_count" 'ue: 0' 'ce: 0' 'de: 0'
put "$dev/ras/gfx_err_count" 'ue: 0' 'ce: 0'
: >"root$bad"
put "$hwmon/temp2_label" junction
put "$hwmon/temp2_input" 45000
put "$hwmon/temp2_crit" 100000
put "$hwmon/temp2_emergency" 110000
put "$dev/pp_dpm_sclk" '0: 500Mhz' '1: 1402Mhz *' '2: 2100Mhz'
put "$dev/pp_dpm_mclk" '0: 900Mhz ' '1: 1300Mhz *'
put "$dev/xgmi_num_hops" '00 41 41 41 '
put "$dev/xgmi_num_links" '00 01 01 01 '
metrics 5 360
poke 112 16 320 16 32

# Reading this file would clear a count. A pipe makes the reader hang instead.
mkfifo "root$dev/xgmi_error"
