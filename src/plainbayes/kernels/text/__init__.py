"""The loops of text counting.

They share one layout for a run of words: `text` holds each word's UTF-8 bytes and a space after it, and
word i is `text[bounds[i] : bounds[i + 1] - 1]`. So an n-gram is just a longer span of the same bytes. `text`
ends in `PADDING` spare bytes, which lets a loop read eight bytes at a time.
"""

PADDING = 8
SPACE = 32
