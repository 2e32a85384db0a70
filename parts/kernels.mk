# Sources and tests for kernels.
