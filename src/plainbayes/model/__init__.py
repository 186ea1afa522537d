"""From the user's input, through features and families, to one posterior."""
