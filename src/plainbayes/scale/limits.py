"""How much of the input is held in memory."""

SAMPLE_ROWS = 200_000
SAMPLE_BYTES = 64 << 20


def sample_size(n_rows: int, n_bytes: int) -> int:
    """How many rows a sample may have, if they are as long as these."""
    return max(min(SAMPLE_ROWS, SAMPLE_BYTES * n_rows // n_bytes), 100) if n_bytes else SAMPLE_ROWS
