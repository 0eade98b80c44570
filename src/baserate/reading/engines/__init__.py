"""Where the clean rows are kept and passed over: on this machine, or on Spark's executors."""
