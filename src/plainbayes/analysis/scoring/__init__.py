"""From a model's answers to its scores and what to beware of, in bounded memory."""
