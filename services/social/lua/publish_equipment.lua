-- Adds a change of equipment to the feed. Arguments: the event.
announce((...))
