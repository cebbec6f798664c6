"""A candidate's fine classes, and the bins that are made of them."""
