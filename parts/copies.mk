# Sources and tests for copies.
