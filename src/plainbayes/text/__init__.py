"""Tokens and vocabulary: from UTF-8 bytes to sparse counts."""
