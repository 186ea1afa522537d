"""The inner loops of the weight fit. `terms` is float32, with one row for each weight."""

from plainbayes.kernels.jit import kernel
from plainbayes.records import Array, Floats


@kernel
def add_weighted(terms: Array, weights: Array, scores: Array) -> None:
    """scores += weights @ terms, without reading the terms of weight 0."""
    for term in range(len(weights)):
        own, weight = terms[term], weights[term]
        if weight != 0:
            for place in range(len(scores)):
                scores[place] += weight * own[place]


@kernel
def correlate(terms: Array, residuals: Array, out: Floats) -> None:
    """out = terms @ residuals. A BLAS would round it by the number of its threads."""
    for term in range(len(out)):
        own = terms[term]
        total = own[0] * residuals[0]
        for place in range(1, len(residuals)):
            total += own[place] * residuals[place]
        out[term] = total


@kernel
def contrast(terms: Array, chosen: Array, places: Array, scales: Array, out: Array) -> None:
    """For the chosen terms, out = term[places[0]] * scales[0] - term[places[1]] * scales[1]."""
    for slot in range(len(chosen)):
        own = terms[chosen[slot]]
        for draw in range(out.shape[1]):
            out[slot, draw] = own[places[0, draw]] * scales[0, draw] - own[places[1, draw]] * scales[1, draw]


@kernel
def bounded_step(hessian: Floats, slope: Floats, lowest: Floats, step: Floats) -> None:
    """Minimise slope @ step + step @ hessian @ step / 2 for step >= lowest, by coordinate descent.

    `step` starts at zero, and `slope` is overwritten.
    """
    for _ in range(300):
        largest = 0.0
        for index in range(len(step)):
            row = hessian[index]
            move = max(step[index] - slope[index] / row[index], lowest[index]) - step[index]
            if move != 0:
                step[index] += move
                largest = max(largest, move * move * row[index])
                for other in range(len(step)):
                    slope[other] += move * row[other]
        if largest < 1e-4:
            break
