# Sources and tests for pools.
