# Sources and tests for virtual.
