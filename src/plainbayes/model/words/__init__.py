"""What both text models share: sparse counts of words by class, under a vocabulary that grows."""
