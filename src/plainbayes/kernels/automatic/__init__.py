"""The automatic model's loops. They read `codes`: int32, (features, rows), where 0 is a gap."""
