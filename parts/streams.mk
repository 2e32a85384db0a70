# Sources and tests for streams.
