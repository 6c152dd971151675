-- Reads a page of a set of players. KEYS: the set. Arguments: cursor, limit, whether it is in order of uid.
return roll_of(page(KEYS[5], ...))
