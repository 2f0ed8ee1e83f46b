"""Our own layout model, which finds a page's tables from its placed words and rules. `training/` makes its weights."""
