"""What a kernel can find in its input. It returns these as bit flags, and its caller words the error."""

import numpy as np

OUT_OF_RANGE = 1
GAP = 2  # a NaN
FRACTION = 4  # a category code that is no whole number
MALFORMED = 8  # a sparse matrix whose indices point outside it
REPEATED = 16  # a sparse row that holds a column twice

# Squares of values this large can still be summed in float64.
LARGEST = 1e140
NO_WEIGHTS = np.empty(0)
