kfdrt-profile 1
# Every later kfdrt must read this file as it stands. Never edit it.
gpu = AMD Instinct MI300X

sdma_to_device_min_bytes = 131072
sdma_to_host_min_bytes = 512 KiB
sdma_local_min_bytes = never
sdma_peer_min_bytes = 2M
sdma_host_min_bytes = 0x1000000
sdma_box_min_bytes = 3 MiB
sdma_engines = 4 # a comment
sdma_share_bytes = 8388608
cpu_max_bytes = 0
caller_max_bytes = 65536
pin_min_bytes = 1 GiB
stage_bytes = 1048576
device_table_bytes = 2048
